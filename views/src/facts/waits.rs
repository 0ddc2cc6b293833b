//! Finds the `.await` or the macro in the source that one of rustc's states waits at.

use super::layout::State;
use crate::source::{Outline, Wait};

/// Macros of std that cannot await unless an argument does.
const NEVER_WAITS: &str = "assert assert_eq assert_ne dbg eprint eprintln format format_args matches \
                           panic pin print println todo unreachable vec write writeln";

/// The wait of `state` among those of its body.
pub fn wait_of<'a>(state: &State, outline: &'a Outline) -> Option<&'a Wait> {
    let place = state.place?.extent;
    let exact = outline.wait_at(place);
    // The await is in a macro's definition, and `place` is the last that ran of the body's own text:
    // an argument of that macro, or the statement before it.
    let macros = outline.waits.iter().filter(|wait| {
        let name = wait.macro_name.as_ref();
        name.is_some_and(|name| !NEVER_WAITS.split(' ').any(|it| it == name))
    });
    let around = macros.clone().filter(|wait| {
        let in_handler = wait.handlers.iter().any(|it| it.contains(place));
        wait.extent.contains(place) && !in_handler
    });
    let later = macros.filter(|wait| wait.at.start >= place.start);
    exact
        .or_else(|| around.max_by_key(|wait| wait.extent.start))
        .or_else(|| later.min_by_key(|wait| wait.at))
}
