//! The work that is measured. The report, the divan benchmark and the heap counts all run this code.

pub mod calls;
pub mod functions;
pub mod jobs;
pub mod runtimes;
pub mod threads;
pub mod watching;

use runtimes::{Smol, Tokio, Unawait};

/// Every piece of work, in groups whose members are compared with one another.
pub fn groups() -> Vec<Vec<Work>> {
    let resume = calls::DEPTHS.into_iter().flat_map(calls::resume).collect();
    macro_rules! on_each_runtime {
        ($($work:ident($($argument:expr)?)),*) => {
            [$(vec![
                jobs::$work::<Unawait>($($argument)?),
                jobs::$work::<Tokio>($($argument)?),
                jobs::$work::<Smol>($($argument)?),
            ]),*]
        };
    }
    let mut groups = vec![resume, calls::direct_resume(), calls::call()];
    groups.extend(on_each_runtime!(
        spawn(1000),
        spawn(1),
        switch(),
        message(1),
        message(64)
    ));
    groups.extend([threads::pools(), threads::os_threads(), watching::resume()]);
    groups
}

/// One operation, done by one contender.
pub struct Work {
    /// The operation, then the contender: `resume 64/native`.
    pub name: String,
    /// How many times one sample does the operation.
    pub operations: u64,
    /// Whether a sample runs on several threads.
    pub is_parallel: bool,
    prepare: Box<dyn Fn() -> Sample + Send + Sync>,
}

/// Does the operation [`Work::operations`] times, and checks the result. It takes milliseconds.
pub type Sample = Box<dyn FnMut()>;

impl Work {
    fn new<S: FnMut() + 'static>(
        name: String,
        operations: u64,
        prepare: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            operations,
            is_parallel: false,
            prepare: Box::new(move || Box::new(prepare())),
        }
    }

    fn parallel(mut self) -> Self {
        self.is_parallel = true;
        self
    }

    /// Does what is not to be timed, such as building a chain of frames.
    pub fn prepare(&self) -> Sample {
        (self.prepare)()
    }
}

impl std::fmt::Display for Work {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(&self.name)
    }
}
