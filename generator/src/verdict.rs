//! What can become of a case.

use std::fmt;

/// What became of a case.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// The traces were equal, or differed only as docs/limits.md says they may.
    Same(Runs),
    /// It did not.
    Failed(Failure),
}

/// How many pairs of runs came out each way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Runs {
    pub equal: usize,
    /// A destructor panicked, and the drops that followed differed.
    pub unwound: usize,
    /// The elements of an array were dropped in the other order.
    pub reordered: usize,
}

/// Why a case did not come out the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub class: Class,
    /// A few words that all failures of this kind share.
    pub kind: String,
    /// The whole report.
    pub text: String,
}

/// The broad sorts of failure, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// The binary died, or a memory checker found an error.
    Crashed,
    /// The traces differed, or only the machine leaked.
    Different,
    /// It compiles only without the attribute.
    Refused,
    /// It does not compile even without the attribute: a bug of the generator.
    Invalid,
    /// It is refused, but one of its macros has a known name and another meaning. That is no fault.
    Disguised,
}

impl Class {
    pub const ALL: [Class; 5] = [
        Class::Crashed,
        Class::Different,
        Class::Refused,
        Class::Invalid,
        Class::Disguised,
    ];

    /// Whether the compiler alone shows it.
    pub fn is_compile_error(self) -> bool {
        !matches!(self, Class::Crashed | Class::Different)
    }
}

impl Failure {
    /// Whether both are the same kind of failure, so that one may stand for the other.
    pub fn is_like(&self, other: &Failure) -> bool {
        (self.class, &self.kind) == (other.class, &other.kind)
    }

    /// A difference, from the probe's report: its kind, a colon, and the details.
    pub fn difference(report: &str) -> Self {
        Failure {
            class: Class::Different,
            kind: report.split(':').next().unwrap_or_default().to_owned(),
            text: report.replace('\t', "\n"),
        }
    }

    /// A crash, from how the process ended and what it wrote to stderr.
    pub fn crash(status: &str, stderr: &str) -> Self {
        let after = |marker| stderr.lines().find_map(|l| Some(l.split_once(marker)?.1));
        let sanitizer = after("SUMMARY: AddressSanitizer: ").and_then(|s| s.split(' ').next());
        let valgrind = after("== Invalid ").map(|_| "an invalid access");
        let cause = sanitizer.or(valgrind).or(after("fault: "));
        let mut kind = cause.unwrap_or(status).to_owned();
        if stderr.contains("during inspection") {
            kind += " during inspection";
        }
        let report = stderr.lines().take(12).collect::<Vec<_>>().join("\n");
        Failure {
            class: Class::Crashed,
            text: format!("{kind}\n{report}"),
            kind,
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Class::Crashed => "crashed",
            Class::Different => "different",
            Class::Refused => "refused",
            Class::Invalid => "invalid",
            Class::Disguised => "refused with a disguised macro",
        })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.class, self.text)
    }
}
