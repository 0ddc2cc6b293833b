//! A future as rustc lays it out.

use serde::{Deserialize, Serialize};

use super::owners::Place;

/// A body with a type for each generic parameter.
#[derive(Clone, Serialize, Deserialize)]
pub struct Instance {
    /// The type of its future.
    pub name: String,
    /// The size of that.
    pub bytes: u64,
    /// The coroutine that holds the body's text. An attribute may have put it inside the future.
    pub layout: Layout,
}

/// One instance of a coroutine.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layout {
    /// Its type, such as `{async fn body of f<u8>()}`.
    pub name: String,
    /// What `size_of_val` gives.
    pub bytes: u64,
    /// What it holds before it starts: its arguments or captures.
    pub start: Vec<Field>,
    /// What it holds at each await, in rustc's order.
    pub states: Vec<State>,
}

/// A future that a macro wrote, so that the source shows no body for it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stray {
    /// Its type.
    pub name: String,
    /// The nearest place in the user's text.
    pub place: Place,
    /// The size of its largest instance, or else a lower bound.
    pub bytes: u64,
    /// Whether it has an instance.
    pub is_exact: bool,
    /// The types of what it holds across its awaits.
    pub types: Vec<String>,
}

/// A coroutine with sizes only where no generic parameter decides them: all that a generic body has.
#[derive(Serialize, Deserialize)]
pub struct Written {
    /// Its arguments or captures.
    pub start: Vec<Field>,
    /// What it holds at each await.
    pub states: Vec<State>,
    /// The variables that it holds at none.
    pub unsaved: Vec<Field>,
}

/// A coroutine that waits at one await.
#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    /// The name of rustc's variant, such as `Suspend0`.
    pub name: String,
    /// The `await`, or the last of the user's text before a macro's.
    pub place: Option<Place>,
    /// Largest first.
    pub fields: Vec<Field>,
}

/// A value in a future.
#[derive(Clone, Serialize, Deserialize)]
pub struct Field {
    /// Its name, if it is a variable, an argument or a capture.
    pub name: Option<String>,
    /// What it is to the function.
    pub role: Role,
    /// Its type, with whole paths.
    pub ty: String,
    /// Its size, unless the body has no instance, or rustc prints another variable just like it.
    pub bytes: Option<u64>,
    /// Its declaration or its expression, if that is the user's text.
    pub place: Option<Place>,
    /// Whether to cancel the future can run a destructor on it.
    pub dropped: bool,
    /// Whether the body ever takes a reference to it.
    pub borrowed: bool,
}

/// Why a value is in a future.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It is a local variable.
    Variable,
    /// The source gives it no name.
    Temporary,
    /// It is the future that is awaited.
    Awaited,
    /// The call put it there. The body moves it to a variable, and its room stays unused.
    Argument,
    /// A block or a closure took it from around itself, and uses it where it lies.
    Capture,
    /// It tells whether another value still has to be dropped.
    DropFlag,
}

impl Written {
    /// The bytes that are known of its largest state.
    pub fn least_bytes(&self) -> u64 {
        let all = self.states.iter().map(|it| &it.fields).chain([&self.start]);
        let sums = all.map(|fields| fields.iter().filter_map(|it| it.bytes).sum());
        sums.max().unwrap_or(0)
    }
}

impl State {
    /// The bytes of its fields together, without padding, if all are known.
    pub fn bytes(&self) -> Option<u64> {
        self.fields.iter().map(|field| field.bytes).sum()
    }
}
