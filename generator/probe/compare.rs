//! Runs a case with the attribute and without, under every plan, and compares the traces.

use crate::drive::catch;
use crate::trace::{POLL_LIMIT, Plan, RUN, Run};
use crate::{heap, limits};
use std::env;

/// How many sequences of coin flips each case runs on.
const INPUTS: u64 = 3;

/// A generated function, as built both ways.
pub struct Case {
    /// What the command line calls it.
    pub number: usize,
    /// Its `run` without the attribute.
    pub plain: fn(),
    /// Its `run` with the attribute.
    pub annotated: fn(),
    /// Whether a pattern in it takes an array apart.
    pub splits_array: bool,
}

/// How many pairs of runs came out each way.
#[derive(Default)]
pub struct Runs {
    pub equal: usize,
    /// See [`limits::unwinds_otherwise`].
    pub unwound: usize,
    /// See [`limits::swaps_drops`].
    pub reordered: usize,
}

struct Comparison<'a> {
    case: &'a Case,
    /// A frame that is kept for the next call would look like a leak.
    frames_are_freed: bool,
    runs: Runs,
    /// A difference in nothing but how `self` is quoted. It waits, so that it hides no worse one.
    misquoted: Option<String>,
}

/// Runs both variants to the end, cancelled at each point, and with a panic at each event.
///
/// An error is the first difference: its kind, a colon, and the details.
pub fn compare(case: &Case) -> Result<Runs, String> {
    let mut comparison = Comparison {
        case,
        frames_are_freed: env::var_os("UNAWAIT_RECYCLE").is_some_and(|value| value == "0"),
        runs: Runs::default(),
        misquoted: None,
    };
    let (mut panics, mut paths) = (Vec::new(), Vec::new());
    for input in 0..INPUTS {
        let to_the_end = Plan {
            input,
            polls: POLL_LIMIT,
            panic_at: None,
        };
        let whole = comparison.both(to_the_end)?;
        // An input that takes the same path as an earlier one has nothing more to show.
        if paths.contains(&whole.trace) {
            continue;
        }
        panics.extend(whole.panics_from(whole.first_event));
        for polls in 0..whole.polls {
            let cancelled = comparison.both(Plan {
                polls,
                ..to_the_end
            })?;
            panics.extend(cancelled.panics_from(cancelled.cancelled_at));
        }
        paths.push(whole.trace);
    }
    // The rarest kind of run goes last, so that it hides no plainer difference.
    panics.sort_by_key(Plan::panics_in_drop);
    for plan in panics {
        comparison.both(plan)?;
    }
    comparison.misquoted.map_or(Ok(comparison.runs), Err)
}

impl Comparison<'_> {
    /// Runs both variants by one plan. Returns the plain one's run, unless they differ.
    fn both(&mut self, plan: Plan) -> Result<Run, String> {
        let (expected, allowed) = record(self.case.plain, plan);
        let (found, leaked) = record(self.case.annotated, plan);
        if expected.trace == found.trace {
            self.runs.equal += 1;
        } else {
            self.excuse(plan, &expected.trace, &found.trace)?;
        }
        // What the runtime allocates on first use is no leak, so a leak must show twice.
        if self.frames_are_freed
            && !plan.panics_in_drop()
            && leaked > allowed
            && record(self.case.annotated, plan).1 > allowed
        {
            let (kind, details) = (kind_of(plan), details_of(plan));
            return Err(format!(
                "a leak {kind}: {details}, {leaked} blocks for {allowed}"
            ));
        }
        Ok(expected)
    }

    /// Counts a difference that is a known limit, and describes any other.
    fn excuse(&mut self, plan: Plan, expected: &str, found: &str) -> Result<(), String> {
        let expected: Vec<_> = expected.lines().collect();
        let mut found: Vec<_> = found.lines().collect();
        for (wanted, line) in expected.iter().zip(&mut found) {
            if wanted != line && wanted.starts_with("quote ") && is_self_renamed(wanted, line) {
                let text = format!("a macro quotes self by another name: {line}, for {wanted}");
                self.misquoted.get_or_insert(text);
                *line = wanted;
            }
        }
        if expected == found {
            self.runs.equal += 1;
        } else if self.case.splits_array && limits::swaps_drops(&expected, &found) {
            self.runs.reordered += 1;
        } else if plan.panics_in_drop() && limits::unwinds_otherwise(&expected, &found) {
            self.runs.unwound += 1;
        } else {
            return Err(describe(plan, &expected, &found));
        }
        Ok(())
    }
}

fn is_self_renamed(expected: &str, found: &str) -> bool {
    expected.replace("self", "this") == found.replace("self", "this")
}

/// The run, and how many blocks it left on the heap.
fn record(mut run: fn(), plan: Plan) -> (Run, isize) {
    RUN.set(Run::new(plan));
    let before = heap::blocks();
    catch(&mut run);
    let leaked = heap::blocks() - before;
    (RUN.take(), leaked)
}

fn kind_of(plan: Plan) -> &'static str {
    match plan.panic_at {
        Some(_) if plan.panics_in_drop() => "when a destructor panics",
        Some(_) => "on a panic",
        None if plan.is_whole() => "when run to the end",
        None => "when cancelled",
    }
}

fn details_of(plan: Plan) -> String {
    match plan.polls {
        POLL_LIMIT => format!("input {}", plan.input),
        polls => format!("input {}, dropped after {polls} polls", plan.input),
    }
}

/// The first line that differs, with those around it.
fn describe(plan: Plan, expected: &[&str], found: &[&str]) -> String {
    let pairs = expected.iter().zip(found);
    let same = pairs.take_while(|(a, b)| a == b).count();
    let next_is = |trace: &[&str], verb| trace.get(same).is_some_and(|l| l.starts_with(verb));
    let what = match (next_is(expected, "drop "), next_is(found, "drop ")) {
        (true, true) => "another value is dropped",
        (true, false) => "a drop is late or missing",
        (false, true) => "a drop is early or extra",
        _ if next_is(expected, "quote ") && next_is(found, "quote ") => "a macro quotes other text",
        _ => "another step is taken",
    };
    let rest = |trace: &[&str]| match &trace[same..trace.len().min(same + 5)] {
        [] => "(the end)".to_owned(),
        lines => lines.join("; "),
    };
    format!(
        "{what} {}: {}, line {} of the trace differs\n  both, before it: {}\n  without:         {}\n  with #[suspend]: {}",
        kind_of(plan),
        details_of(plan),
        same + 1,
        expected[same.saturating_sub(8)..same].join("; "),
        rest(expected),
        rest(found),
    )
}
