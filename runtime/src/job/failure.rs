//! Why a job gave no result.

use std::any::Any;
use std::error::Error;
use std::fmt;
use std::panic::resume_unwind;
use std::sync::{Arc, Mutex};

use super::{Identity, JobId};
use crate::support::lock;

pub(crate) type BoxError = Box<dyn Error + Send + Sync>;
pub(crate) type Payload = Box<dyn Any + Send>;

/// What awaiting a [`Job`](crate::Job) gives when it has no result.
#[derive(Clone, Debug)]
pub enum JobError {
    /// The job was cancelled, by itself or with an ancestor.
    Cancelled,
    /// The job or one of its descendants failed.
    Failed(Failure),
}

/// A job's panic, or the `Err` of a job started with [`try_spawn`](crate::try_spawn).
#[derive(Clone)]
pub struct Failure {
    cause: Arc<Cause>,
    /// Shared, since each job that a failure passes keeps a clone of it.
    suppressed: Arc<Vec<Failure>>,
}

struct Cause {
    job: Identity,
    message: String,
    error: Option<BoxError>,
    payload: Mutex<Option<Payload>>,
}

impl Failure {
    /// The job in which it happened.
    pub fn job(&self) -> JobId {
        self.cause.job.id
    }

    /// That job's name, if it was given one.
    pub fn job_name(&self) -> Option<&str> {
        self.cause.job.name.as_deref()
    }

    /// The panic's message, or the error as text.
    pub fn message(&self) -> &str {
        &self.cause.message
    }

    /// Whether it is a panic, and not a returned error.
    pub fn is_panic(&self) -> bool {
        self.cause.error.is_none()
    }

    /// The error that the job returned, if it is an `E`.
    pub fn error<E: Error + 'static>(&self) -> Option<&E> {
        self.cause.error.as_ref()?.downcast_ref()
    }

    /// The failures that followed this one while its scope was being cancelled.
    pub fn suppressed(&self) -> &[Failure] {
        &self.suppressed
    }

    pub(crate) fn panicked(job: Identity, payload: Payload) -> Self {
        match payload.downcast::<Self>() {
            Ok(rethrown) => *rethrown,
            Err(payload) => Self::new(job, panic_message(&payload), None, Some(payload)),
        }
    }

    pub(crate) fn returned(job: Identity, error: BoxError) -> Self {
        Self::new(job, error.to_string(), Some(error), None)
    }

    fn new(
        job: Identity,
        message: String,
        error: Option<BoxError>,
        panic: Option<Payload>,
    ) -> Self {
        let cause = Arc::new(Cause {
            job,
            message,
            error,
            payload: Mutex::new(panic),
        });
        Self {
            cause,
            suppressed: Arc::default(),
        }
    }

    /// The first of `failures`, carrying the others.
    pub(crate) fn first_of(failures: Vec<Self>) -> Option<Self> {
        let mut failures = failures.into_iter();
        let mut first = failures.next()?;
        if failures.len() > 0 {
            Arc::make_mut(&mut first.suppressed).extend(failures);
        }
        Some(first)
    }

    /// Unwinds the calling coroutine. Whoever catches this gets the same failure.
    pub(crate) fn rethrow(self) -> ! {
        resume_unwind(Box::new(self))
    }

    /// The value that was given to `panic!`. Only one caller gets it.
    pub(crate) fn take_payload(&self) -> Option<Payload> {
        lock(&self.cause.payload).take()
    }
}

pub(crate) fn panic_message(payload: &Payload) -> String {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    let text = owned.or_else(|| payload.downcast_ref::<&str>().copied());
    text.unwrap_or("a value that is not text").to_owned()
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.is_panic() {
            "panicked"
        } else {
            "failed"
        };
        write!(f, "{} {verb}: {}", self.cause.job, self.cause.message)?;
        let mut later = self.suppressed.iter();
        later.try_for_each(|failure| write!(f, "\nand then {failure}"))
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for Failure {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.cause.error.as_ref()?.source()
    }
}

impl fmt::Display for JobError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cancelled => f.write_str("the job was cancelled"),
            Self::Failed(failure) => failure.fmt(f),
        }
    }
}

impl Error for JobError {}
