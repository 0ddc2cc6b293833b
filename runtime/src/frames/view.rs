//! Snapshots of a frame and of its variables.

use std::fmt;

/// One frame of a suspended coroutine.
///
/// `{}` prints its function, label and line. `{:#}` adds its size, a line for each variable, and
/// one for the future that it awaits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FrameView {
    pub(crate) function: &'static str,
    pub(crate) label: &'static str,
    pub(crate) file: &'static str,
    pub(crate) line: u32,
    pub(crate) size: usize,
    pub(crate) variables: Vec<VariableView>,
    pub(crate) awaited: Option<(&'static str, usize)>,
    pub(crate) depth: usize,
    /// Its callers were too many, and are left out.
    pub(crate) follows_gap: bool,
}

impl FrameView {
    /// The function's name.
    pub fn function(&self) -> &'static str {
        self.function
    }

    /// Where the function goes on when it is resumed.
    pub fn label(&self) -> &'static str {
        self.label
    }

    /// The file that the function is written in.
    pub fn file(&self) -> &'static str {
        self.file
    }

    /// The line of the suspension point, or of the function if it has not started.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The bytes that the frame takes on the heap.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The variables that cross this suspension point, oldest first.
    pub fn variables(&self) -> &[VariableView] {
        &self.variables
    }

    /// The type's name and the bytes of the future that the frame holds and waits for.
    pub fn awaited(&self) -> Option<(&'static str, usize)> {
        self.awaited
    }

    /// The variables that the awaited future may point into. It lies in the same frame as they do,
    /// which is why a frame that has started must not move, and why `Pin` exists.
    pub fn awaited_borrows(&self) -> impl Iterator<Item = &VariableView> {
        self.variables
            .iter()
            .filter(|variable| variable.is_borrowed_by_awaited)
    }

    /// How many frames of its list wait for it, directly or not. In one chain that is its index.
    /// The futures of a `join!` begin at the same depth.
    pub fn depth(&self) -> usize {
        self.depth
    }

    pub(crate) fn deeper_by(self, depth: usize) -> Self {
        let depth = self.depth + depth;
        Self { depth, ..self }
    }

    /// "borrows rows, id", if the awaited future borrows anything.
    pub(crate) fn borrows_in_words(&self) -> Option<String> {
        let names = Vec::from_iter(self.awaited_borrows().map(VariableView::name));
        (!names.is_empty()).then(|| format!("borrows {}", names.join(", ")))
    }
}

impl fmt::Display for FrameView {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (function, label) = (self.function, self.label);
        write!(
            formatter,
            "{function} at {label} ({}:{})",
            self.file, self.line
        )?;
        if formatter.alternate() {
            write!(formatter, ", {}", Bytes(self.size))?;
            for variable in &self.variables {
                write!(formatter, "\n  {variable:#}")?;
            }
            if let Some((type_name, size)) = self.awaited {
                write!(
                    formatter,
                    "\n  awaits {} ({})",
                    without_paths(type_name),
                    Bytes(size)
                )?;
                if let Some(borrows) = self.borrows_in_words() {
                    write!(formatter, ", which {borrows}")?;
                }
            }
        }
        Ok(())
    }
}

/// One promoted variable.
///
/// `{}` prints it as a snapshot does: its name and its value, or else its reason. `{:#}` adds its
/// type and size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VariableView {
    pub(crate) name: &'static str,
    pub(crate) type_name: &'static str,
    pub(crate) size: usize,
    pub(crate) reason: Reason,
    pub(crate) value: Result<String, Hidden>,
    pub(crate) is_borrowed_by_awaited: bool,
}

impl VariableView {
    /// The variable's name in the source.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its type, as [`std::any::type_name`] gives it.
    pub fn type_name(&self) -> &'static str {
        self.type_name
    }

    /// Its own bytes, without what it owns on the heap.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Why it is kept.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// Its `Debug` text, unless that is [`hidden`](Self::hidden).
    pub fn value(&self) -> Option<&str> {
        self.value.as_deref().ok()
    }

    /// Why there is no [`value`](Self::value).
    pub fn hidden(&self) -> Option<Hidden> {
        self.value.as_ref().err().copied()
    }
}

/// Why a variable's value is not shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hidden {
    /// Its type has no `Debug`, or none that the function knows of.
    NoDebug,
    /// Something may hold a `&mut` to it.
    Lent,
    /// It, or a part of it, may have been moved.
    Moved,
    /// What it points to may be gone.
    Stale,
    /// It is not `Sync`, and may belong to another thread.
    NotSync,
    /// This view was made without any values.
    NotAsked,
    /// This view has only std's plain values: see [`watch`](crate::inspect::watch).
    NotPlain,
}

impl fmt::Display for Hidden {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Hidden::NoDebug => "its type has no Debug",
            Hidden::Lent => "it may be borrowed mutably",
            Hidden::Moved => "it may have been moved, whole or in part",
            Hidden::Stale => "what it points to may be gone",
            Hidden::NotSync => "its type is not Sync",
            Hidden::NotAsked => "values were not asked for",
            Hidden::NotPlain => "its Debug was not asked for",
        })
    }
}

impl fmt::Display for VariableView {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if formatter.alternate() {
            write!(
                formatter,
                "{}: {}",
                self.name,
                without_paths(self.type_name)
            )?;
            if let Some(value) = self.value() {
                write!(formatter, " = {value}")?;
            }
            return write!(formatter, " ({}, {})", self.reason, Bytes(self.size));
        }
        match self.value() {
            Some(value) => write!(formatter, "{} = {value}", self.name),
            None => write!(formatter, "{} ({})", self.name, self.reason),
        }
    }
}

struct Bytes(usize);

impl fmt::Display for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            1 => formatter.write_str("1 byte"),
            count => write!(formatter, "{count} bytes"),
        }
    }
}

/// A type's name as people write it: `Vec<String>` for `alloc::vec::Vec<alloc::string::String>`.
pub(crate) fn without_paths(type_name: &str) -> String {
    let mut short = String::new();
    for piece in type_name.split("::") {
        let start = short.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
        // A closure is known only by its function, and `<T as Trait>::Item` has no module to lose.
        if piece.starts_with('{') || start.len() == short.len() && !short.is_empty() {
            short.push_str("::");
        } else {
            short.truncate(start.len());
        }
        short.push_str(piece);
    }
    short
}

/// Why a variable crosses a suspension point: the first of these that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// Something that crosses may point into it, so it stays in place.
    Borrowed,
    /// It is read again.
    Live,
    /// It is never read again, but its drop may be seen, so it waits for the end of its scope.
    Destructor,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Reason::Borrowed => "borrowed",
            Reason::Live => "live",
            Reason::Destructor => "destructor",
        })
    }
}
