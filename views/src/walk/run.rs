//! Takes a routine's steps, up to the next thing that the reader is to see or to decide.

use std::collections::HashMap;
use std::mem::take;
use std::rc::Rc;

use anyhow::Result;
use unawait_transform::Taken;

use super::activation::{Activation, Held};
use super::moment::{Choice, Moment};
use super::routine::Routine;
use super::steps::{Callee, Step};
use crate::explain::listed;
use crate::source::{Function, Source};

/// A loop such as `loop {}` has nothing to show, so the walk pauses after so many steps.
const PATIENCE: usize = 100_000;

/// A walk that is under way.
#[derive(Clone)]
pub struct Walk<'a> {
    source: &'a Source,
    /// By the function's first byte. It is `None` if the transform refuses the function.
    routines: HashMap<usize, Option<Rc<Routine<'a>>>>,
    /// Outermost first. Once the walk is over, it holds only the call that ended it.
    chain: Vec<Activation<'a>>,
    /// How many of the outermost frames have no call on the stack.
    resting: usize,
    calls: usize,
    polls: usize,
    taken: usize,
    pause: Pause,
    /// What has happened since the last pause: its cause, and the rest as clauses.
    cause: Option<String>,
    effects: Vec<String>,
    drops: Vec<String>,
    sentence: String,
    /// The line of the last pause.
    line: usize,
}

/// What the walk waits for.
#[derive(Clone)]
enum Pause {
    BetweenPolls,
    Shown,
    /// The awaited future is being polled.
    Asked,
    /// Each answer, with its mark.
    Branch(Vec<(String, usize)>),
    Over,
}

impl<'a> Walk<'a> {
    /// Calls the function.
    pub fn new(source: &'a Source, function: &'a Function) -> Result<Walk<'a>> {
        let routine = Rc::new(Routine::of(source, function)?);
        let root = Activation::new(Rc::clone(&routine), 0);
        Ok(Walk {
            source,
            routines: HashMap::from([(function.bytes().start, Some(routine))]),
            sentence: format!(
                "Calling `{}` has run none of its body, and has only made a frame.",
                function.name
            ),
            line: root.line,
            chain: vec![root],
            resting: 1,
            calls: 1,
            polls: 0,
            taken: 0,
            pause: Pause::BetweenPolls,
            cause: None,
            effects: Vec::new(),
            drops: Vec::new(),
        })
    }

    /// Where the walk is. Nothing in it is marked as changed.
    pub fn moment(&self) -> Moment {
        let top = &self.chain[self.chain.len() - 1];
        let chain = match self.pause {
            Pause::Over => &[],
            _ => &self.chain[..],
        };
        Moment {
            taken: self.taken,
            polls: self.polls,
            sentence: self.sentence.clone(),
            line: self.line,
            function: top.routine.function.bytes().start,
            label: top.label_name().to_owned(),
            stack: chain
                .iter()
                .skip(self.resting)
                .map(Activation::call)
                .collect(),
            frames: chain.iter().map(Activation::frame).collect(),
            drops: self.drops.clone(),
            choices: self.choices(),
        }
    }

    fn choices(&self) -> Vec<Choice> {
        match &self.pause {
            Pause::BetweenPolls => vec![Choice::Poll, Choice::Cancel],
            Pause::Shown => vec![Choice::Next],
            Pause::Asked => vec![Choice::Ready, Choice::NotYet, Choice::Cancel],
            Pause::Branch(ways) => ways.iter().map(|it| Choice::Way(it.0.clone())).collect(),
            Pause::Over => Vec::new(),
        }
    }

    /// Takes the choice at this position of [`Moment::choices`]. Says whether there is one.
    pub fn choose(&mut self, position: usize) -> bool {
        let Some(choice) = self.choices().into_iter().nth(position) else {
            return false;
        };
        self.taken += 1;
        self.drops.clear();
        match choice {
            Choice::Poll => self.poll(),
            Choice::Next => self.run(),
            Choice::Ready => {
                let awaited = self.top().finish_await();
                self.cause = Some(format!("`{awaited}` is ready, so the same poll goes on"));
                self.run();
            }
            Choice::NotYet => {
                self.top().leave_arm();
                self.resting = self.chain.len();
                let frames = ["the frame stays", "the frames stay"][usize::from(self.resting > 1)];
                let sentence = format!(
                    "the poll returns `Pending`, so its stack is thrown away, and only {frames}"
                );
                self.stop(Pause::BetweenPolls, sentence);
            }
            Choice::Cancel => self.cancel(),
            Choice::Way(answer) => {
                if let Pause::Branch(ways) = &self.pause {
                    let mark = ways[position].1;
                    self.top().jump(mark);
                }
                self.cause = Some(format!("the way is {answer}"));
                self.run();
            }
        }
        true
    }

    fn top(&mut self) -> &mut Activation<'a> {
        self.chain.last_mut().expect("a chain has its first frame")
    }

    /// Pauses, with one sentence about all that has happened.
    fn stop(&mut self, pause: Pause, last: impl Into<Option<String>>) {
        let mut clauses = take(&mut self.effects);
        clauses.extend(last.into());
        let mut parts = Vec::from_iter(self.cause.take());
        parts.extend((!clauses.is_empty()).then(|| clauses.join(", and ")));
        self.sentence = parts.join(": ") + ".";
        if let Some(first) = self.sentence.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        (self.pause, self.line) = (pause, self.top().line);
    }

    fn poll(&mut self) {
        self.polls += 1;
        self.resting = self.chain.len() - 1;
        let (polls, is_nested, top) = (self.polls, self.resting > 0, self.top());
        let (label, function) = (top.label_name(), &top.routine.function.name);
        let begins = match is_nested {
            true => format!(
                "poll {polls} goes straight to `{function}`, the innermost frame, at `{label}`"
            ),
            false => format!("poll {polls} reads the label, and goes to the arm `{label}`"),
        };
        match top.awaited.as_ref().map(|it| it.text.clone()) {
            Some(text) => self.stop(
                Pause::Asked,
                format!("{begins}, which polls `{text}` again"),
            ),
            None => {
                top.is_waiting = false;
                self.stop(Pause::Shown, begins);
            }
        }
    }

    fn cancel(&mut self) {
        let how = match self.pause {
            Pause::Asked => "the poll returns `Pending`, and you drop the future",
            _ => "you drop the future",
        };
        self.cause = Some(how.to_owned());
        self.top().leave_arm();
        self.unwind();
        let sentence = format!("no more of the body runs, and {}", self.dropped());
        self.stop(Pause::Over, sentence);
    }

    /// Drops every frame, the innermost first.
    fn unwind(&mut self) {
        let innermost = self.chain.len() - 1;
        for (depth, activation) in self.chain.iter_mut().enumerate().rev() {
            let awaited = activation.awaited.take().filter(|_| depth == innermost);
            self.drops.extend(awaited.map(|it| match &it.given[..] {
                [] => format!("the awaited `{}`", it.text),
                given => format!("the awaited `{}`, with {}", it.text, listed(&quoted(given))),
            }));
            let owner = &activation.routine.function.name;
            let named = |it: String| match innermost {
                0 => it,
                _ => format!("{it}, in `{owner}`"),
            };
            self.drops
                .extend(activation.abandon().into_iter().map(named));
        }
    }

    fn dropped(&self) -> String {
        match &self.drops[..] {
            [] => "there is nothing to drop".to_owned(),
            [only] => format!("that drops {only}"),
            all => format!("that drops {} values, in the order shown", all.len()),
        }
    }

    fn run(&mut self) {
        for _ in 0..PATIENCE {
            if self.step() {
                return;
            }
        }
        self.stop(
            Pause::Shown,
            "the loop goes round and round, and the poll never returns".to_owned(),
        );
    }

    /// Takes one step, and says whether the walk pauses after it.
    fn step(&mut self) -> bool {
        let top = self.top();
        let (routine, at, line) = (Rc::clone(&top.routine), top.at, top.line);
        top.at += 1;
        match &routine.steps[at] {
            Step::Line(line) => top.line = *line,
            Step::Open => top.scopes.push(Vec::new()),
            Step::Close(depth) => {
                let drops = top.close(*depth);
                self.note_drops("a scope ends, and drops", drops);
            }
            Step::Declare(var) => top.declare(*var),
            Step::Give(var) => {
                let old = top.drop_variable(*var);
                top.values[*var] = Some(Held { line, taken: None });
                let given = top.about_given(*var);
                self.note_drops("an assignment drops the old", old);
                self.effects.extend(given);
            }
            Step::Alter(var) => {
                top.values[*var].iter_mut().for_each(|it| it.line = line);
                let name = &routine.lifted.variables[*var].name;
                self.effects.push(format!("line {line} changes `{name}`"));
            }
            Step::Take(var, taken) => {
                let variable = &routine.lifted.variables[*var];
                let is_told = *taken == Taken::Whole && !variable.temporary && !variable.plain;
                if top.take(*var, *taken) && is_told {
                    self.effects
                        .push(format!("`{}` is moved away", variable.name));
                }
            }
            Step::Drop(var) => {
                let dropped = top.drop_variable(*var);
                self.note_drops(&format!("line {line} drops"), dropped);
            }
            Step::Ran { is_simple } => {
                let is_new = *is_simple && (line != self.line || self.cause.is_some());
                if is_new || !self.effects.is_empty() {
                    let is_bare = self.effects.is_empty() && line != self.line;
                    self.stop(Pause::Shown, is_bare.then(|| format!("line {line} runs")));
                    return true;
                }
            }
            Step::Mark(_) => {}
            Step::Jump(mark) => top.jump(*mark),
            Step::Branch(_, ways) if ways.len() == 1 => top.jump(ways[0].1),
            Step::Branch(question, ways) => {
                let sentence =
                    format!("line {line} {question}, and the walk knows no values, so you choose");
                self.stop(Pause::Branch(ways.clone()), sentence);
                return true;
            }
            Step::Label(label) => {
                top.label = *label;
                top.leave_arm();
                let state = &routine.lifted.states[*label];
                let sentence = format!(
                    "the machine goes on to `{}`, a label at which it never waits",
                    state.label
                );
                self.stop(Pause::Shown, sentence);
                return true;
            }
            Step::Future => top.given = Some(Vec::new()),
            Step::Await(label, text, callee) => {
                let released = top.begin_await(*label, text);
                self.note_drops("`release_dead` drops", released);
                self.wait(text, callee.as_ref());
                return true;
            }
            Step::Return => {
                self.give_back();
                return true;
            }
            Step::Panic => {
                self.unwind();
                let sentence = format!("line {line} panics, and {}", self.dropped());
                self.stop(Pause::Over, sentence);
                return true;
            }
            Step::Never => {
                self.stop(
                    Pause::Over,
                    "no real run gets here, so step back".to_owned(),
                );
                return true;
            }
        }
        false
    }

    fn note_drops(&mut self, how: &str, drops: impl IntoIterator<Item = String>) {
        let drops = Vec::from_iter(drops);
        if !drops.is_empty() {
            self.effects
                .push(format!("{how} {}", drops.join(", then ")));
            self.drops.extend(drops);
        }
    }

    fn wait(&mut self, text: &str, callee: Option<&Callee>) {
        let (source, top) = (self.source, self.top());
        let arrives = format!("line {} sets the label to `{}`", top.line, top.label_name());
        let routine = (callee.and_then(|it| top.routine.find(source, it))).and_then(|function| {
            let compile = || Routine::of(source, function).ok().map(Rc::new);
            let known = self.routines.entry(function.bytes().start);
            known.or_insert_with(compile).clone()
        });
        let Some(routine) = routine else {
            return self.stop(
                Pause::Asked,
                format!("{arrives} and polls `{text}`, so say whether that is ready"),
            );
        };
        self.top().leave_arm();
        let name = &routine.function.name;
        let sentence = format!("{arrives} and calls `{name}`, whose frame joins the chain");
        self.chain.push(Activation::new(routine, self.calls));
        self.top().is_waiting = false;
        self.calls += 1;
        self.stop(Pause::Shown, sentence);
    }

    fn give_back(&mut self) {
        // What the return itself moves or makes is its result, and needs no word.
        self.effects.clear();
        let drops = self.top().close(0);
        self.drops.extend(drops);
        let (dropped, top) = (self.dropped(), self.top());
        let (name, line) = (&top.routine.function.name, top.line);
        if self.chain.len() == 1 {
            let sentence = format!(
                "`{name}` returns at line {line}, so the poll gives `Ready`, and {dropped}"
            );
            return self.stop(Pause::Over, sentence);
        }
        self.chain.pop();
        self.resting = self.resting.min(self.chain.len() - 1);
        self.top().finish_await();
        let caller = &self.top().routine.function.name;
        let sentence = format!(
            "`{name}` returns to `{caller}` from line {line}, so its frame leaves the chain, and {dropped}"
        );
        self.stop(Pause::Shown, sentence);
    }
}

fn quoted(names: &[String]) -> Vec<String> {
    names.iter().map(|name| format!("`{name}`")).collect()
}
