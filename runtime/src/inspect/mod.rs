//! Look into a suspended coroutine: its chain of frames, and what each holds.
//!
//! | to | use |
//! | --- | --- |
//! | read the frames | [`Coroutine::frames`] |
//! | resume once at a time | [`Stepper`] |
//! | get a text for a snapshot test | [`Coroutine::snapshot`], [`Coroutine::full_snapshot`], [`Coroutine::outline`] |
//! | see every job's frames | [`job_tree`](crate::job_tree) |
//! | see the tasks of any executor | [`watch`], then [`dump`] or [`tasks`] |

mod listing;
mod notes;
mod peek;
mod stepper;
mod watch;

pub(crate) use listing::write_frames;
pub(crate) use notes::{Visit, strike_out};
pub(crate) use peek::{answer_peek, is_coroutine, peek};
pub use stepper::Stepper;
pub use watch::{TaskView, dump, tasks, watch, watch_debug};
pub(crate) use watch::{frames_by_job, polled_task, task_name};

use crate::frames::Coroutine;
use crate::frames::table::Table;
use crate::frames::value::Values;
pub use crate::frames::view::{FrameView, Hidden, Reason, VariableView};

impl<T, Source> Coroutine<T, Source> {
    /// The chain of frames, outermost first. It is empty once the coroutine has ended.
    pub fn frames(&self) -> Vec<FrameView> {
        self.chain().view(Values::Whole)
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

    /// A [`snapshot`](Self::snapshot) with each variable's reason, why any value is hidden, and what
    /// the awaited future borrows.
    ///
    /// ```text
    /// report at Save
    ///   rows = [3, 4] (borrowed)
    ///   guard (destructor; hidden: its type has no Debug)
    ///   the awaited future borrows rows
    /// save at YieldNow
    /// ```
    pub fn full_snapshot(&self) -> String {
        let mut lines = Vec::new();
        for frame in self.frames() {
            lines.push(format!("{} at {}", frame.function, frame.label));
            lines.extend(frame.variables.iter().map(|kept| match &kept.value {
                Ok(value) => format!("  {} = {value} ({})", kept.name, kept.reason),
                Err(why) => format!("  {} ({}; hidden: {why})", kept.name, kept.reason),
            }));
            let borrows = frame.borrows_in_words();
            lines.extend(borrows.map(|borrows| format!("  the awaited future {borrows}")));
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
        if let Some(root) = self.chain().root() {
            root.describe(&mut table);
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
