//! An edited copy of a project's files for rustc to read, so that the user's stay as they are.
//!
//! The copy of `/a/b/c.rs` is `ROOT/a/b/c.rs`. All else in `/`, `/a` and `/a/b` is linked to, so
//! that `include_str!("../README.md")` finds its file.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;
use unawait_views::facts::Place;
use unawait_views::source::{Extent, Lines, Position};

use crate::project::canonical;
use crate::scratch;

/// What a stretch of the copy was made from.
#[derive(Clone, Copy)]
pub enum Origin {
    /// The user's text.
    Source(Place),
    /// An edit, with its `probe`.
    Edit(Option<usize>),
    /// A file that is no part of the project, such as that of a dependency's macro.
    Elsewhere,
}

/// New text in place of some bytes of a file.
#[derive(Clone, Hash)]
pub struct Edit {
    /// The bytes to replace: none, to insert.
    pub bytes: Range<usize>,
    /// What stands there in the copy.
    pub text: String,
    /// The body whose `Send` this text asks about.
    pub probe: Option<usize>,
}

impl Edit {
    /// Text that stands before the byte `at`.
    pub fn insertion(at: usize, text: impl Into<String>) -> Edit {
        Edit {
            bytes: at..at,
            text: text.into(),
            probe: None,
        }
    }
}

/// One file, with its edits in order.
#[derive(Hash)]
pub struct Draft<'project> {
    /// Its canonical path.
    pub path: &'project Path,
    /// Its text before the edits.
    pub text: &'project str,
    /// No two of them overlap.
    pub edits: Vec<Edit>,
}

/// The copy, which only its owner can read, and which goes when this is dropped or a signal comes.
pub struct Copy<'project> {
    /// Holds the files, and has room for what rustc writes.
    folder: TempDir,
    root: PathBuf,
    files: Vec<File<'project>>,
    by_path: HashMap<&'project Path, usize>,
}

struct File<'project> {
    draft: &'project Draft<'project>,
    original_lines: Lines,
    text: String,
    lines: Lines,
    /// Where the text of each edit starts in `text`.
    starts: Vec<usize>,
}

impl<'project> Copy<'project> {
    /// Writes the files, and makes sure of the folder that rustc will run in.
    pub fn write(drafts: &'project [Draft], working: &Path) -> io::Result<Self> {
        let folder = scratch::folder()?;
        let _signals_wait = scratch::uninterrupted();
        let copy = Copy {
            root: canonical(folder.path()).join("copy"),
            folder,
            files: drafts.iter().map(File::new).collect(),
            by_path: drafts.iter().map(|draft| draft.path).zip(0..).collect(),
        };
        let mut folders: BTreeSet<_> = working.ancestors().collect();
        folders.extend(drafts.iter().flat_map(|it| it.path.ancestors().skip(1)));
        for folder in &folders {
            fs::create_dir_all(copy.path_of(folder))?;
        }
        // The links come last: to write through one would change the user's file.
        for file in &copy.files {
            fs::write(copy.path_of(file.draft.path), &file.text)?;
        }
        let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
        for original in entries.map(|entry| entry.path()) {
            // Where the user's own link leads to a copied file, ours leads to the copy.
            let target = canonical(&original);
            let is_copied = folders.contains(&*target) || copy.by_path.contains_key(&*target);
            let target = if is_copied {
                copy.path_of(&target)
            } else {
                target
            };
            // This fails where a copy stands already. If it fails elsewhere, rustc will tell.
            _ = link(&target, &copy.path_of(&original));
        }
        Ok(copy)
    }

    /// The path of the copy of a file or folder.
    pub fn path_of(&self, original: &Path) -> PathBuf {
        let is_name = |part: &Component| matches!(part, Component::Normal(_));
        let names: PathBuf = original.components().filter(is_name).collect();
        self.root.join(names)
    }

    /// A folder for rustc to write in.
    pub fn output(&self) -> &Path {
        self.folder.path()
    }

    /// The folder alone, which goes when that is dropped.
    pub fn into_folder(self) -> TempDir {
        self.folder
    }

    /// Tells what a stretch was made from, given the file's name as rustc printed it in `working`.
    pub fn origins(&self, working: &Path) -> impl FnMut(&str, Extent) -> Origin {
        let working = self.path_of(working);
        let copies = self
            .by_path
            .iter()
            .map(|(path, &at)| (self.path_of(path), at));
        let copies: HashMap<_, _> = copies.collect();
        let mut known = HashMap::new();
        move |name, extent| {
            if !known.contains_key(name) {
                let path = canonical(&working.join(name));
                let original = self.by_path.get(&*path).map(|&file| (file, false));
                let file = copies.get(&path).map(|&file| (file, true)).or(original);
                known.insert(name.to_owned(), file);
            }
            match known[name] {
                Some((file, true)) => self.files[file].origin(file, extent),
                // Another crate of the project, which was compiled from the user's own files.
                Some((file, false)) => Origin::Source(Place { file, extent }),
                None => Origin::Elsewhere,
            }
        }
    }
}

impl<'project> File<'project> {
    fn new(draft: &'project Draft) -> Self {
        let (mut text, mut starts, mut copied) = (String::new(), Vec::new(), 0);
        for edit in &draft.edits {
            text += &draft.text[copied..edit.bytes.start];
            starts.push(text.len());
            text += &edit.text;
            copied = edit.bytes.end;
        }
        text += &draft.text[copied..];
        File {
            draft,
            original_lines: Lines::of(draft.text),
            lines: Lines::of(&text),
            text,
            starts,
        }
    }

    fn origin(&self, file: usize, extent: Extent) -> Origin {
        let byte = |position| self.lines.byte(&self.text, position);
        let Some((start, end)) = byte(extent.start).zip(byte(extent.end)) else {
            return Origin::Elsewhere;
        };
        if let Some((at, edit)) = self.edit_before(start)
            && start < at + edit.text.len()
        {
            return Origin::Edit(edit.probe);
        }
        let (start, end) = (self.original(start), self.original(end));
        let extent = Extent { start, end };
        Origin::Source(Place { file, extent })
    }

    /// The last edit that starts at or before a byte of the copy, and where it starts.
    fn edit_before(&self, byte: usize) -> Option<(usize, &Edit)> {
        let index = self
            .starts
            .partition_point(|&at| at <= byte)
            .checked_sub(1)?;
        Some((self.starts[index], &self.draft.edits[index]))
    }

    fn original(&self, byte: usize) -> Position {
        let byte = match self.edit_before(byte) {
            Some((at, edit)) if byte < at + edit.text.len() => edit.bytes.start,
            Some((at, edit)) => edit.bytes.end + (byte - at - edit.text.len()),
            None => byte,
        };
        self.original_lines.position(self.draft.text, byte)
    }
}

#[cfg(unix)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
fn link(target: &Path, path: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    match target.is_dir() {
        true => symlink_dir(target, path),
        false => symlink_file(target, path).or_else(|_| fs::hard_link(target, path)),
    }
}
