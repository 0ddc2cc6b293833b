//! A file that has no coroutine.

pub fn mean(marks: &[u32]) -> u32 {
    marks.iter().sum::<u32>() / marks.len() as u32
}
