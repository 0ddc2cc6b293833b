//! Every short walk of each program is made again as a real run, with the same choices. Both must
//! have the same labels and fields at each suspension, and the same drops in the same order.

mod corpus;
mod programs;
mod words;
mod world;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::pin::Pin;
use std::task::{Context, Waker};

use unawait::Coroutine;
use unawait_views::source::Source;
use unawait_views::walk::{Choice, Moment, Walk};
use world::{LOG, Loud, TAPE};

/// A walk with more decisions is not followed to its end.
const MAX_DECISIONS: usize = 10;

macro_rules! agree {
    ($($name:ident($($argument:literal),*),)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), || programs::$name($(Loud($argument)),*));
        }
    )*};
}

agree! {
    arguments("first", "second"),
    blocks(),
    branches(),
    loops(),
    headless(),
    nested_loops(),
    questions(),
    patterns(),
    assignments(),
    parts(),
    futures(),
    closures(),
    released(),
    caller(),
    panics(),
    never_waits("first", "second"),
}

fn check<T, S>(name: &str, call: impl Fn() -> Coroutine<T, S>) {
    let source = Source::parse(
        Path::new("programs.rs"),
        include_str!("programs.rs"),
        2024,
        &[],
    );
    let source = source.unwrap();
    let start = Walk::new(&source, source.select_one(name).unwrap()).unwrap();
    let (mut pending, mut compared) = (vec![Vec::new()], 0);
    while let Some(decisions) = pending.pop() {
        let (last, tape, expected) = follow(start.clone(), &decisions);
        if last.choices.is_empty() {
            assert_eq!(run(call(), tape.clone()), expected, "after {tape:?}");
            compared += 1;
        } else if decisions.len() < MAX_DECISIONS {
            // A second "not yet" in a row shows nothing new.
            let is_repeat = |&way: &usize| {
                let before = tape.iter().rev().nth(1);
                last.choices[way] == Choice::NotYet
                    && before.is_some_and(|it| it.0 == Choice::NotYet)
            };
            let ways = (0..last.choices.len()).filter(|way| !is_repeat(way));
            pending.extend(ways.map(|way| [&decisions[..], &[way]].concat()));
        }
    }
    assert!(compared > 2, "only {compared} walks have ended");
}

/// Gives the moment after these decisions, the tape of them, and the log that the walk predicts.
fn follow(mut walk: Walk, decisions: &[usize]) -> (Moment, VecDeque<(Choice, usize)>, Vec<String>) {
    let (mut decisions, mut tape, mut log) = (decisions.iter(), VecDeque::new(), Vec::new());
    loop {
        let moment = walk.moment();
        log.extend(moment.drops.iter().flat_map(|drop| logged(drop)));
        let way = match moment.choices[..] {
            [Choice::Next] => 0,
            _ => match decisions.next() {
                Some(&way) => way,
                None => return (moment, tape, log),
            },
        };
        let choice = moment.choices[way].clone();
        if matches!(choice, Choice::Poll | Choice::Cancel) {
            log.extend(moment.frames.iter().map(|frame| {
                let fields = frame.fields.iter().map(|field| &*field.name);
                described(&frame.label, fields.collect())
            }));
        }
        tape.extend((choice != Choice::Next).then_some((choice, way)));
        assert!(walk.choose(way));
    }
}

/// What the log has for one of the walk's drops, whose names stand in backticks.
fn logged(drop: &str) -> Vec<String> {
    let drop = drop.split(", in `").next().unwrap();
    let mut names = Vec::from_iter(drop.split('`').skip(1).step_by(2));
    if drop.starts_with("the awaited") {
        names[0] = "the awaited";
    }
    names.iter().map(|name| format!("drop {name}")).collect()
}

fn described(label: &str, mut fields: Vec<&str>) -> String {
    fields.sort_unstable();
    format!("at {label} with {fields:?}")
}

fn run<T, S>(mut coroutine: Coroutine<T, S>, tape: VecDeque<(Choice, usize)>) -> Vec<String> {
    TAPE.set(tape);
    LOG.take();
    while let Some((choice, _)) = TAPE.with_borrow_mut(VecDeque::pop_front) {
        for frame in coroutine.frames() {
            let fields = frame.variables().iter();
            let line = described(frame.label(), fields.map(|it| it.name()).collect());
            LOG.with_borrow_mut(|log| log.push(line));
        }
        if choice == Choice::Cancel {
            break;
        }
        assert_eq!(choice, Choice::Poll);
        let poll = || Pin::new(&mut coroutine).poll(&mut Context::from_waker(Waker::noop()));
        if let Err(panic) = catch_unwind(AssertUnwindSafe(poll)) {
            assert_eq!(panic.downcast_ref(), Some(&"chosen"));
        }
    }
    drop(coroutine);
    LOG.take()
}
