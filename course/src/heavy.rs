//! Work that needs a processor, and data that needs memory.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{Call, journal, wait, work};

/// Renders a page. It computes for 2 s.
pub fn render(page: u32) -> String {
    work(format!("render({page})"), 2);
    format!("<page {page}>")
}

/// Squares a number the hard way. It computes for 5 s.
pub fn crunch(number: u64) -> u64 {
    work(format!("crunch({number})"), 5);
    number * number
}

/// Decodes an image. It computes for 1 s.
///
/// # Panics
/// If the file's name starts with `broken`.
pub fn decode(file: &str) -> String {
    work(format!("decode({file})"), 1);
    assert!(!file.starts_with("broken"), "{file} has a bad header");
    format!("pixels of {file}")
}

/// Counts the words of a text. It computes for 1 s.
pub fn count_words(text: &str) -> usize {
    work(format!("count_words({text})"), 1);
    text.split_whitespace().count()
}

/// Compresses a file. It computes for as many seconds as the name has letters.
pub fn compress(file: &str) -> String {
    work(format!("compress({file})"), file.len() as u64);
    format!("{file}.zip")
}

static ROW_BYTES: AtomicUsize = AtomicUsize::new(0);

/// A big list of numbers, which is used like a slice.
pub struct Rows(Vec<u64>);

/// The rows of a table, after 1 s: 100,000 for each unit of `table`.
pub fn load_rows(table: u64) -> Call<Rows> {
    Call::new(format!("load_rows({table})"), 1, move || {
        let rows = vec![table; table as usize * 100_000];
        ROW_BYTES.fetch_add(size_of_val(&rows[..]), Relaxed);
        Rows(rows)
    })
}

/// The bytes of all the [`Rows`] that have not been dropped.
pub fn row_bytes() -> usize {
    ROW_BYTES.load(Relaxed)
}

impl Deref for Rows {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.0
    }
}

impl Drop for Rows {
    fn drop(&mut self) {
        ROW_BYTES.fetch_sub(size_of_val(&self.0[..]), Relaxed);
    }
}

/// Waits for somebody to approve a total, which takes 60 s.
pub fn approval(total: u64) -> Call<()> {
    wait(format!("approval({total})"), 60)
}

/// An iterator of photos. Each is read into memory when it is asked for.
pub struct Camera {
    numbers: std::ops::Range<u32>,
    /// Each photo holds a clone, so the count of clones is the count of photos.
    token: Arc<()>,
    peak: Arc<AtomicUsize>,
}

/// A photo in memory.
pub struct Photo {
    number: u32,
    _token: Arc<()>,
}

impl Camera {
    /// A camera with `count` photos, and the most of them that were ever in memory together.
    pub fn with_photos(count: u32) -> (Self, Arc<AtomicUsize>) {
        let peak = Arc::new(AtomicUsize::new(0));
        let camera = Self {
            numbers: 0..count,
            token: Arc::new(()),
            peak: peak.clone(),
        };
        (camera, peak)
    }
}

impl Iterator for Camera {
    type Item = Photo;

    fn next(&mut self) -> Option<Photo> {
        let number = self.numbers.next()?;
        self.peak.fetch_max(Arc::strong_count(&self.token), Relaxed);
        Some(Photo {
            number,
            _token: self.token.clone(),
        })
    }
}

/// Saves a small copy of a photo, and frees the photo. It computes for 1 s.
pub fn resize(photo: Photo) {
    work(format!("resize({})", photo.number), 1);
}

/// 4,096 bytes of a disk, held in place and not on the heap.
pub struct Sector([u8; 4096]);

impl Sector {
    /// Reads the sector with this number, at once.
    pub fn read(number: u8) -> Self {
        journal::note(format!("read({number})"));
        Self([number; 4096])
    }

    /// The sum of its bytes.
    pub fn checksum(&self) -> u32 {
        self.0.iter().map(|&byte| u32::from(byte)).sum()
    }
}

impl Drop for Sector {
    fn drop(&mut self) {
        journal::note(format!("free({})", self.0[0]));
    }
}
