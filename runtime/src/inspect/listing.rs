//! The frames of a job or a task as text, one on each line.

use std::fmt;

use crate::frames::view::{FrameView, Hidden, without_paths};

/// Writes the last `most` frames. Where a frame waits for several chains, a `+` begins each.
///
/// ```text
///   | serve at Join (src/main.rs:12): client = 7, socket: TcpStream
///   | + fetch at Read (src/main.rs:20): path = "a"
///   |   read at Sleep (src/main.rs:31)
///   | + log at Sleep (src/main.rs:25)
/// ```
pub(crate) fn write_frames(
    f: &mut fmt::Formatter<'_>,
    frames: &[FrameView],
    indent: usize,
    most: usize,
) -> fmt::Result {
    let unlisted = frames.len().saturating_sub(most);
    if unlisted > 0 {
        write!(f, "\n{:indent$}  | ({unlisted} more)", "")?;
    }
    for (frame, margin) in frames.iter().zip(margins(frames)).skip(unlisted) {
        let gap = if frame.follows_gap { "… " } else { "" };
        write!(f, "\n{:indent$}  | {margin}{gap}{frame}", "")?;
        for (index, variable) in frame.variables().iter().enumerate() {
            let (joint, name) = (if index == 0 { ":" } else { "," }, variable.name());
            match variable.hidden() {
                None | Some(Hidden::NotAsked) => write!(f, "{joint} {variable}"),
                Some(_) => write!(f, "{joint} {name}: {}", without_paths(variable.type_name())),
            }?;
        }
    }
    Ok(())
}

/// What stands before each frame: two spaces for each fork above it, and a `+` if it has a sibling.
fn margins(frames: &[FrameView]) -> Vec<String> {
    let mut has_sibling = vec![false; frames.len()];
    // The index of the latest frame at each depth, from the outermost to the one before this.
    let mut path = Vec::<usize>::new();
    for (index, frame) in frames.iter().enumerate() {
        if let Some(&sibling) = path.get(frame.depth) {
            (has_sibling[sibling], has_sibling[index]) = (true, true);
        }
        path.truncate(frame.depth);
        path.push(index);
    }
    let mut forks = Vec::<usize>::new();
    let margin = |(frame, has_sibling): (&FrameView, bool)| {
        forks.retain(|&fork| fork < frame.depth);
        let margin = "  ".repeat(forks.len()) + if has_sibling { "+ " } else { "" };
        forks.extend(has_sibling.then_some(frame.depth));
        margin
    };
    frames.iter().zip(has_sibling).map(margin).collect()
}
