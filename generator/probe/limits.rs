//! Tells the differences that docs/limits.md lists from all others.

/// Whether two traces differ only in the drops that follow a destructor's panic, and `found` drops
/// no more values than it makes.
///
/// rustc itself may leak the value of the statement in which a destructor panics, and the machine
/// does not copy that exactly.
pub fn unwinds_otherwise(expected: &[&str], found: &[&str]) -> bool {
    let count = |verb| {
        found
            .iter()
            .filter(|line| is_about_value(line, verb))
            .count()
    };
    outline(expected).eq(outline(found)) && count("drop ") <= count("new ")
}

/// The trace without the drops that follow its panic.
fn outline<'a>(trace: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let panic = trace.iter().position(|&line| line == "panic");
    let (before, after) = trace.split_at(panic.unwrap_or(trace.len()));
    let after = after.iter().filter(|line| !line.starts_with("drop "));
    before.iter().chain(after).copied()
}

/// Whether two traces differ only in that neighbouring drops have changed places.
///
/// With `let [a, b] = array` further on, rustc may drop `array` last to first. Generated arrays have
/// two elements. If the first of the two drops panics, the `panic` stands between them.
pub fn swaps_drops(mut expected: &[&str], mut found: &[&str]) -> bool {
    let are_drops = |lines: [&str; 2]| lines.iter().all(|line| is_about_value(line, "drop "));
    loop {
        (expected, found) = match (expected, found) {
            ([], []) => return true,
            ([a, left @ ..], [b, right @ ..]) if a == b => (left, right),
            ([a, "panic", b, left @ ..], [c, "panic", d, right @ ..])
            | ([a, b, left @ ..], [c, d, right @ ..])
                if (a, b) == (d, c) && are_drops([a, b]) =>
            {
                (left, right)
            }
            _ => return false,
        };
    }
}

/// Whether `line` is `verb` and a value's number: `drop 3`, but not `drop future`.
fn is_about_value(line: &str, verb: &str) -> bool {
    let object = line.strip_prefix(verb);
    object.is_some_and(|object| object.parse::<i32>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(trace: &str) -> Vec<&str> {
        trace.split("; ").collect()
    }

    #[test]
    fn only_neighbouring_drops_may_change_places() {
        let swaps = |a, b| swaps_drops(&lines(a), &lines(b));
        assert!(swaps("poll; drop 1; drop 2", "poll; drop 2; drop 1"));
        assert!(swaps("drop 1; panic; drop 2", "drop 2; panic; drop 1"));
        assert!(!swaps("drop 1; drop 2; drop 3", "drop 3; drop 1; drop 2"));
        assert!(!swaps("drop 1; drop future", "drop future; drop 1"));
        assert!(!swaps("drop 1; drop 2", "drop 1"));
    }

    #[test]
    fn after_a_panic_a_value_may_leak_but_not_drop_twice() {
        let expected = lines("new 1; new 2; drop 1; panic; drop 2");
        let unwinds = |found| unwinds_otherwise(&expected, &lines(found));
        assert!(unwinds("new 1; new 2; drop 1; panic"));
        assert!(!unwinds("new 1; new 2; drop 1; panic; drop 2; drop 2"));
        assert!(!unwinds("new 1; new 2; drop 2; panic; drop 1"));
    }
}
