//! What the reader sees at one point of a walk. Code in a text stands in `backticks`.

use serde::Serialize;

/// One point of a walk.
#[derive(Serialize)]
pub struct Moment {
    /// How many choices have led here.
    pub taken: usize,
    /// How many polls have begun.
    pub polls: usize,
    /// What has just happened.
    pub sentence: String,
    /// The line of the source at which that was.
    pub line: usize,
    /// The first byte of the function whose line it is.
    #[serde(skip)]
    pub function: usize,
    /// The label of that function's arm.
    pub label: String,
    /// The calls on the thread's stack, outermost first. There are none between polls.
    pub stack: Vec<Call>,
    /// The chain of frames, outermost first.
    pub frames: Vec<Frame>,
    /// What has just been dropped, in order. A number or a reference has no drop.
    pub drops: Vec<String>,
    /// The ways on. There are none at the end.
    pub choices: Vec<Choice>,
}

/// A way on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "way", rename_all = "camelCase")]
pub enum Choice {
    /// Polls the future.
    Poll,
    /// Goes on, where there is nothing to decide.
    Next,
    /// The awaited future has its result.
    Ready,
    /// It has to wait.
    NotYet,
    /// Drops the future, between two polls.
    Cancel,
    /// One way of a branch or a `?`.
    Way(String),
}

/// A function that is running.
#[derive(Serialize)]
pub struct Call {
    #[serde(skip)]
    pub(super) number: usize,
    /// Its name.
    pub function: String,
    /// Its variables that cross no label, oldest first.
    pub locals: Vec<Value>,
    /// By variable, what has become of its last value.
    #[serde(skip)]
    pub(super) fates: Vec<&'static str>,
    /// What the last choice has done to it.
    pub change: Change,
}

/// The frame of one call.
#[derive(Serialize)]
pub struct Frame {
    #[serde(skip)]
    pub(super) number: usize,
    /// The function's name.
    pub function: String,
    /// Where it goes on.
    pub label: String,
    /// The fields that have a value, oldest first.
    pub fields: Vec<Value>,
    /// By variable, what has become of its last value.
    #[serde(skip)]
    pub(super) fates: Vec<&'static str>,
    /// What it waits for.
    pub awaited: Option<Awaited>,
    /// What the last choice has done to it.
    pub change: Change,
}

/// The future that a frame waits for.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Awaited {
    /// As the source has it.
    pub text: String,
    /// The fields that it borrows, as `name` in `save(&name)`.
    pub borrows: Vec<String>,
    /// The other fields that it may point into. Only types would tell.
    pub may_borrow: Vec<String>,
    /// The variables that have been moved into it.
    pub given: Vec<String>,
}

/// A variable that has a value.
#[derive(Serialize)]
pub struct Value {
    #[serde(skip)]
    pub(super) number: usize,
    /// Its name.
    pub name: String,
    /// The line that gave it its value.
    pub line: usize,
    /// Why it is where it is, or why it has gone. That is empty if all its call or frame has.
    pub why: String,
    /// What the last choice has done to it.
    pub change: Change,
}

/// How something compares with the moment before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// It was there.
    #[default]
    Same,
    /// It was not there, or had another value.
    New,
    /// It is no longer there, and is listed only to be seen going.
    Gone,
}

impl Moment {
    /// Marks what is new since the moment `before`, and adds what has gone.
    pub(super) fn mark_changes(&mut self, before: Moment) {
        compare(&mut self.stack, before.stack);
        compare(&mut self.frames, before.frames);
    }
}

/// A call, a frame or a value.
trait Part: Sized {
    /// Tells it from the others in its list, and orders them.
    fn number(&self) -> usize;
    fn mark(&mut self, change: Change);
    fn compare_with(&mut self, before: Self);
}

fn compare<P: Part>(now: &mut Vec<P>, mut before: Vec<P>) {
    for part in now.iter_mut() {
        match before.iter().position(|it| it.number() == part.number()) {
            Some(at) => part.compare_with(before.remove(at)),
            None => part.mark(Change::New),
        }
    }
    before.iter_mut().for_each(|it| it.mark(Change::Gone));
    now.append(&mut before);
    now.sort_by_key(P::number);
}

fn compare_values(now: &mut Vec<Value>, before: Vec<Value>, fates: &[&str]) {
    compare(now, before);
    for value in now.iter_mut().filter(|it| it.change == Change::Gone) {
        value.why = fates[value.number].to_owned();
    }
}

impl Part for Value {
    fn number(&self) -> usize {
        self.number
    }
    fn mark(&mut self, change: Change) {
        self.change = change;
        if change == Change::Gone {
            self.why.clear();
        }
    }
    fn compare_with(&mut self, before: Value) {
        if self.line != before.line {
            self.mark(Change::New);
        }
    }
}

impl Part for Call {
    fn number(&self) -> usize {
        self.number
    }
    fn mark(&mut self, change: Change) {
        self.change = change;
        self.locals.iter_mut().for_each(|it| it.mark(change));
    }
    fn compare_with(&mut self, before: Call) {
        compare_values(&mut self.locals, before.locals, &self.fates);
    }
}

impl Part for Frame {
    fn number(&self) -> usize {
        self.number
    }
    fn mark(&mut self, change: Change) {
        self.change = change;
        self.fields.iter_mut().for_each(|it| it.mark(change));
    }
    fn compare_with(&mut self, before: Frame) {
        compare_values(&mut self.fields, before.fields, &self.fates);
    }
}
