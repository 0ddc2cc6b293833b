//! Folders and programs that must not outlast the command, even if a signal ends it.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError, Weak};

use tempfile::TempDir;

/// What shells give for a command that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// What there is to clear away if a signal comes. On any other exit the destructors do that.
struct Leftovers {
    folders: Vec<PathBuf>,
    children: Vec<Weak<Mutex<process::Child>>>,
}

static LEFTOVERS: Mutex<Leftovers> = Mutex::new(Leftovers {
    folders: Vec::new(),
    children: Vec::new(),
});

fn leftovers() -> MutexGuard<'static, Leftovers> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| ctrlc::set_handler(clear_away).expect("there is no other handler"));
    lock(&LEFTOVERS)
}

/// Runs on a thread of its own at SIGINT, SIGTERM or SIGHUP. It keeps the lock, so nothing is added.
fn clear_away() {
    let leftovers = lock(&LEFTOVERS);
    for child in leftovers.children.iter().filter_map(Weak::upgrade) {
        drop(Child(child));
    }
    for folder in &leftovers.folders {
        _ = std::fs::remove_dir_all(folder);
    }
    process::exit(INTERRUPTED);
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Until this is dropped a signal waits, so that it finds no work half done.
pub fn uninterrupted() -> impl Sized {
    leftovers()
}

/// A temporary folder that only its owner can enter.
pub fn folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("unawait-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let mut leftovers = leftovers();
    let folder = builder.tempdir()?;
    leftovers.folders.retain(|older| Path::exists(older));
    leftovers.folders.push(folder.path().to_owned());
    Ok(folder)
}

/// A program that is stopped when this is dropped.
pub struct Child(Arc<Mutex<process::Child>>);

impl Child {
    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        let mut leftovers = leftovers();
        let child = Arc::new(Mutex::new(command.spawn()?));
        leftovers.children.push(Arc::downgrade(&child));
        Ok(Child(child))
    }

    /// How it has ended, if it has. An end that our own signal handler brought about is never seen.
    pub fn try_wait(&self) -> io::Result<Option<ExitStatus>> {
        let _signals_wait = uninterrupted();
        lock(&self.0).try_wait()
    }

    /// Waits for its end without a lock, so that a signal can still stop it.
    pub fn wait(&self) -> io::Result<ExitStatus> {
        loop {
            match self.try_wait()? {
                Some(status) => return Ok(status),
                None => std::thread::sleep(std::time::Duration::from_millis(5)),
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let mut child = lock(&self.0);
        _ = child.kill();
        _ = child.wait();
    }
}
