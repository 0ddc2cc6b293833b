//! Look into a suspended coroutine: its chain of frames, and what each holds.
//!
//! | to | use |
//! | --- | --- |
//! | read the frames | [`Coroutine::frames`] |
//! | resume once at a time | [`Stepper`] |
//! | get a text for a snapshot test | [`Coroutine::snapshot`], [`Coroutine::outline`] |
//! | see every job's frames | [`job_tree`](crate::job_tree) |

mod peek;
mod stepper;
mod value;
mod view;

pub(crate) use peek::{is_coroutine, is_watched, peek, poll, stop_watching};
pub use stepper::Stepper;
pub(crate) use view::without_paths;
pub use view::{FrameView, Hidden, Reason, VariableView};

use crate::Coroutine;
use crate::frames::chain;
use crate::frames::node::Link;
use crate::frames::table::Table;

impl<T, Source> Coroutine<T, Source> {
    /// The chain of frames, outermost first. It is empty once the coroutine has ended.
    pub fn frames(&self) -> Vec<FrameView> {
        // SAFETY: polling needs `&mut self`, so the chain is not running.
        unsafe { view_chain(self.root, Values::Whole) }
    }

    /// Where each frame stands and what it holds, outermost first.
    ///
    /// The text has no lines, paths, sizes or type names, so it stays the same when code moves or
    /// the compiler changes. It is `ended` once the coroutine has.
    ///
    /// ```text
    /// report at Save
    ///   total = 21
    ///   guard (destructor)
    /// save at YieldNow
    /// ```
    pub fn snapshot(&self) -> String {
        let mut lines = Vec::new();
        for frame in self.frames() {
            lines.push(format!("{} at {}", frame.function, frame.label));
            lines.extend(frame.variables.iter().map(|kept| format!("  {kept}")));
        }
        text_of(&lines)
    }

    /// The whole machine of the function that was called: each label, what crosses it and why.
    ///
    /// It runs nothing, and is as stable as a [`snapshot`](Self::snapshot).
    ///
    /// ```text
    /// report
    ///   Start: id (live)
    ///   Save: total (live), guard (destructor)
    /// ```
    pub fn outline(&self) -> String {
        let mut table = Table::for_outline();
        // SAFETY: the chain is not running, and its root holds its variables until it ends.
        unsafe {
            if chain::frames(self.root).next().is_some() {
                self.root.describe(&mut table);
            }
        }
        text_of(&table.into_outline())
    }
}

fn text_of(lines: &[String]) -> String {
    match lines {
        [] => "ended".to_owned(),
        _ => lines.join("\n"),
    }
}

/// How much of each variable's value a view holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Values {
    /// Nothing, so that none of the user's code runs.
    None,
    /// Its beginning, for dumps and traces.
    Short,
    Whole,
}

/// Describes each frame, outermost first.
///
/// # Safety
/// The chain is live and not running.
unsafe fn view_chain(root: Link, values: Values) -> Vec<FrameView> {
    // SAFETY: the caller's promise.
    let views = unsafe { chain::frames(root).map(|frame| view_frame(frame, values)) };
    let mut frames: Vec<FrameView> = views.collect();
    frames.reverse();
    frames
}

/// # Safety
/// The frame holds its variables and is not running.
pub(crate) unsafe fn view_frame(frame: Link, values: Values) -> FrameView {
    // SAFETY: the caller's promise.
    unsafe {
        let mut table = Table::for_viewing(frame.size(), values);
        frame.describe(&mut table);
        table.into_view()
    }
}
