//! Takes a routine's steps, up to the next thing that the reader is to see or to decide.

use std::collections::HashMap;
use std::mem::take;
use std::rc::Rc;

use anyhow::Result;
use unawait_transform::{Kind, Taken};

use super::activation::Activation;
use super::moment::{Choice, Moment};
use super::routine::Routine;
use super::steps::{Await, Branch, Step};
use crate::explain::listed;
use crate::source::{Form, Function, Source};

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
    /// The reader's last choice, as a clause.
    cause: Option<String>,
    /// What has happened since: each line, and what it does, as in "drops `guard`".
    effects: Vec<(usize, String)>,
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
            sentence: match function.form {
                Form::Block => {
                    "An `async` block runs none of its body, and only makes a frame.".to_owned()
                }
                _ => format!(
                    "Calling `{}` has run none of its body, and has only made a frame.",
                    function.name
                ),
            },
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
                self.cause = Some(match answer.starts_with('`') && answer.ends_with('`') {
                    true => format!("you chose {answer}"),
                    false => format!("you chose \"{answer}\""),
                });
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
        let effects = take(&mut self.effects);
        let of_line = |effects: &[(usize, String)]| {
            let verbs = Vec::from_iter(effects.iter().map(|it| &*it.1));
            let (line, (last, others)) =
                (effects[0].0, verbs.split_last().expect("no chunk is empty"));
            match others.is_empty() {
                true => format!("line {line} {last}"),
                false => format!("line {line} {} and {last}", others.join(", ")),
            }
        };
        let mut clauses = Vec::from_iter(effects.chunk_by(|a, b| a.0 == b.0).map(of_line));
        clauses.extend(last.into());
        let mut parts = Vec::from_iter(self.cause.take());
        parts.extend((!clauses.is_empty()).then(|| clauses.join(", then ")));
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
        self.cause = Some(format!("{how}, so no more of its body runs"));
        self.top().leave_arm();
        self.unwind();
        self.stop(Pause::Over, format!("that {}", self.dropped()));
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
            [] => "runs no destructor".to_owned(),
            [only] => format!("drops {only}"),
            all => format!("drops {} values in the order shown", all.len()),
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
                self.note_drops("ends a scope, which drops", drops);
            }
            Step::Declare(var) => top.declare(*var),
            Step::Give(var) => {
                let old = top.drop_variable(*var);
                top.give(*var);
                let given = top.about_given(*var);
                self.note_drops("drops the old", old);
                self.effects.extend(given.map(|it| (line, it)));
            }
            Step::Alter(var) => {
                top.values[*var].iter_mut().for_each(|it| it.line = line);
                let name = &routine.lifted.variables[*var].name;
                self.note(format!("changes `{name}`"));
            }
            Step::Take(var, taken) => {
                let variable = &routine.lifted.variables[*var];
                let is_told = *taken == Taken::Whole && !variable.temporary && !variable.plain;
                if top.take(*var, *taken) && is_told {
                    self.note(format!("moves `{}`", variable.name));
                }
            }
            Step::Drop(var) => {
                let dropped = top.drop_variable(*var);
                self.note_drops("drops", dropped);
            }
            Step::Ran { is_simple } => {
                if *is_simple && line != self.line && self.effects.is_empty() {
                    self.note("runs".to_owned());
                }
                if let Some(&(last, _)) = self.effects.last() {
                    self.stop(Pause::Shown, None);
                    // A `break` has gone on from the line that the sentence is about.
                    self.line = last;
                    return true;
                }
            }
            Step::Mark(_) => {}
            Step::Jump(mark) => top.jump(*mark),
            Step::Branch(Branch { ways, .. }) if ways.len() == 1 => top.jump(ways[0].1),
            Step::Branch(Branch { question, ways }) => {
                self.note(question.clone());
                self.stop(Pause::Branch(ways.clone()), None);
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
            Step::Await(wait) => {
                let released = top.begin_await(wait);
                self.note_drops("lets `release_dead` drop", released);
                self.wait(wait);
                return true;
            }
            Step::Return => {
                self.give_back();
                return true;
            }
            Step::Panic => {
                self.unwind();
                self.note(format!("panics, which {}", self.dropped()));
                self.stop(Pause::Over, None);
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

    fn note(&mut self, effect: String) {
        let line = self.top().line;
        self.effects.push((line, effect));
    }

    fn note_drops(&mut self, how: &str, drops: impl IntoIterator<Item = String>) {
        let line = self.top().line;
        for drop in drops {
            match self.effects.last_mut() {
                Some((at, last)) if *at == line && last.starts_with(how) => {
                    *last += &format!(", then {drop}");
                }
                _ => self.note(format!("{how} {drop}")),
            }
            self.drops.push(drop);
        }
    }

    fn wait(&mut self, wait: &Await) {
        let arrives = format!("sets the label to `{}`", self.top().label_name());
        self.note(arrives);
        let (source, top, callee) = (self.source, self.top(), wait.callee.as_ref());
        let routine = (callee.and_then(|it| top.routine.find(source, it))).and_then(|function| {
            let compile = || Routine::of(source, function).ok().map(Rc::new);
            let known = self.routines.entry(function.bytes().start);
            known.or_insert_with(compile).clone()
        });
        let Some(routine) = routine else {
            let remark = match self.top().routine.lifted.states[wait.label].kind {
                Kind::Opaque(_) => ", a macro that may hold an await",
                _ => "",
            };
            self.note(format!("polls `{}`{remark}", wait.text));
            return self.stop(Pause::Asked, None);
        };
        self.top().leave_arm();
        let name = &routine.function.name;
        self.note(format!("calls `{name}`, whose frame joins the chain"));
        self.chain.push(Activation::new(routine, self.calls));
        self.top().is_waiting = false;
        self.calls += 1;
        self.stop(Pause::Shown, None);
    }

    fn give_back(&mut self) {
        // What the return itself moves or makes is its result, and needs no word.
        self.effects.clear();
        let drops = self.top().close(0);
        self.drops.extend(drops);
        let name = &self.top().routine.function.name;
        let returns = format!("returns from `{name}`");
        self.note(returns);
        if !self.drops.is_empty() {
            self.note(self.dropped());
        }
        if self.chain.len() == 1 {
            return self.stop(Pause::Over, "the poll gives `Ready`".to_owned());
        }
        self.chain.pop();
        self.resting = self.resting.min(self.chain.len() - 1);
        self.top().finish_await();
        let caller = &self.top().routine.function.name;
        let sentence = format!("its frame leaves the chain, and `{caller}` goes on");
        self.stop(Pause::Shown, sentence);
    }
}

fn quoted(names: &[String]) -> Vec<String> {
    names.iter().map(|name| format!("`{name}`")).collect()
}
