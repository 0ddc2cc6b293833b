//! A pool of threads for closures, with a bounded queue.

use std::error::Error;
use std::fmt;
use std::panic::Location;
use std::sync::{Arc, Mutex};

use super::backlog::Task;
use super::crew::Crew;
use super::dispatcher::cores;
use super::hire::Pool;
use super::promise::{Promise, RemoteError, remote_call};
use crate::job::current;
use crate::support::lock;
use crate::sync::{Receiver, Semaphore, Sender, channel};

/// Runs closures on a fixed number of threads. A full queue suspends whoever submits more.
///
/// Clones are the same pool. A closure's panic arrives as a [`RemoteError`], and its worker lives on.
/// The threads end once the pool is closed or dropped, and its queue is empty.
///
/// ```
/// use unawait::{ThreadPool, block_on};
///
/// let squares = block_on(async {
///     let pool = ThreadPool::new();
///     let squares = pool.map(1..=3, |n| n * n).await.unwrap();
///     pool.close().await;
///     squares
/// });
/// assert_eq!(squares, [Ok(1), Ok(4), Ok(9)]);
/// ```
#[derive(Clone)]
pub struct ThreadPool(Arc<Shared>);

struct Shared {
    pool: Pool,
    capacity: usize,
    /// One permit for each place in the queue.
    places: Semaphore,
    /// It sends nothing. Each unfinished closure holds a clone, and `close` takes this one away.
    open: Mutex<Option<Sender<()>>>,
    /// So this gives `None` once the pool is closed and its last closure has ended.
    drained: Receiver<()>,
}

impl ThreadPool {
    /// A pool with a worker for each of the [`cores`], and four places in the queue for each.
    pub fn new() -> Self {
        Self::with_workers(cores())
    }

    /// A pool with `workers` threads, and four places in the queue for each.
    ///
    /// # Panics
    /// If `workers` is 0.
    #[track_caller]
    pub fn with_workers(workers: usize) -> Self {
        Self::with_queue(workers, workers.saturating_mul(4))
    }

    /// A pool with `workers` threads, and a queue of `capacity` closures that have not yet started.
    ///
    /// # Panics
    /// If either is 0.
    #[track_caller]
    pub fn with_queue(workers: usize, capacity: usize) -> Self {
        let pool = Pool::new("pool", workers);
        assert!(capacity > 0, "a pool's queue needs at least one place");
        let (open, drained) = channel(0);
        Self(Arc::new(Shared {
            pool,
            capacity,
            places: Semaphore::new(capacity),
            open: Mutex::new(Some(open)),
            drained,
        }))
    }

    /// How many closures can run at once.
    pub fn workers(&self) -> usize {
        self.0.pool.plan.limit
    }

    /// How many closures can wait for a worker.
    pub fn capacity(&self) -> usize {
        self.0.capacity
    }

    /// How many closures wait for a worker now.
    pub fn queued(&self) -> usize {
        self.0.capacity - self.0.places.available()
    }

    /// Queues `closure`, suspending while the queue is full, and gives the promise of its result.
    ///
    /// Once queued, the closure runs even if the promise is dropped. A caller that is still
    /// suspended when the pool closes is refused.
    #[track_caller]
    pub fn submit<T, F>(&self, closure: F) -> impl Future<Output = Result<Promise<T>, PoolClosed>>
    where
        T: Send + 'static,
        F: FnOnce() -> T + Send + 'static,
    {
        self.submit_from(Location::caller(), closure)
    }

    /// Submits `function` for each item, and gives the results in the order of the items.
    #[track_caller]
    pub fn map<I, T, F>(
        &self,
        items: I,
        function: F,
    ) -> impl Future<Output = Result<Vec<Result<T, RemoteError>>, PoolClosed>>
    where
        I: IntoIterator<Item: Send + 'static>,
        T: Send + 'static,
        F: Fn(I::Item) -> T + Send + Sync + 'static,
    {
        let (location, function) = (Location::caller(), Arc::new(function));
        async move {
            let mut promises = Vec::new();
            for item in items {
                let function = function.clone();
                promises.push(self.submit_from(location, move || function(item)).await?);
            }
            let mut results = Vec::with_capacity(promises.len());
            for promise in promises {
                results.push(promise.await);
            }
            Ok(results)
        }
    }

    /// Refuses more work, then waits until all that was queued has finished.
    pub async fn close(&self) {
        *lock(&self.0.open) = None;
        self.0.pool.retire();
        self.0.drained.recv().await;
    }

    async fn submit_from<T: Send + 'static>(
        &self,
        location: &'static Location<'static>,
        closure: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Promise<T>, PoolClosed> {
        if lock(&self.0.open).is_none() {
            return Err(PoolClosed);
        }
        let place = self.0.places.acquire().await;
        let job = current::job_for("submit", location);
        let unfinished = lock(&self.0.open).clone().ok_or(PoolClosed)?;
        let workers = self.0.pool.workers(&Crew::of_this_job());
        let (call, promise) = remote_call(&job, location, closure);
        let task = Task::Call(Box::new(move || {
            drop(place);
            call();
            drop(unfinished);
        }));
        workers.push(task);
        Ok(promise)
    }
}

impl Default for ThreadPool {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for ThreadPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPool")
            .field("workers", &self.workers())
            .field("capacity", &self.capacity())
            .field("queued", &self.queued())
            .finish()
    }
}

/// The error of submitting to a [`ThreadPool`] after [`close`](ThreadPool::close).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PoolClosed;

impl fmt::Display for PoolClosed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the thread pool is closed")
    }
}

impl Error for PoolClosed {}
