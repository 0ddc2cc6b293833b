//! A closure in a last call gets its parameters' types and its result's from that call.
mod probe;
use probe::*;
use std::fmt::Debug;
use unawait::suspend;

struct Pool(Noisy);

impl Pool {
    async fn run<R>(&self, job: impl FnOnce(&str) -> R) -> R {
        job(later(self.0.name()).await)
    }

    async fn close<R>(self, job: impl FnOnce(&str) -> R) -> R {
        self.run(job).await
    }

    fn size(&self, of: impl Fn(&str) -> usize) -> usize {
        of(self.0.name())
    }
}

fn pool(name: &str) -> Pool {
    Pool(Noisy::new(name))
}

async fn limited<F: Future>(future: F) -> F::Output {
    future.await
}

#[suspend]
async fn captures(key: &str) -> usize {
    let named = pool("named");
    named.run(|name| name.len() + key.len()).await + pool("temporary").run(|name| name.len() + key.len()).await
}

#[suspend]
async fn wrapped(lent: Pool, taken: Pool, stored: Pool, measured: Pool) -> usize {
    let job = stored.run(|name| name.len());
    let first = limited(lent.run(|name| name.len())).await;
    let second = limited(taken.close(|name| name.len())).await;
    first + second + job.await + later(measured.size(|name| name.len())).await
}

#[suspend]
async fn coerced(log: Option<Box<dyn Debug>>) -> String {
    let log = log.unwrap_or_else(|| Box::new("none"));
    pause().await;
    format!("{log:?}")
}

/// It asks nothing of `F` yet, so the closure's own code decides whether that is an `FnMut`.
fn retry_fn<F>(attempt: F) -> Option<F> {
    Some(attempt)
}

#[suspend]
async fn retried(pool: Pool) -> Option<usize> {
    later(&pool).await;
    let mut attempt = retry_fn(|| pool.size(str::len))?;
    Some(attempt() + later(attempt()).await)
}

fn main() {
    cancel_at_each(|| retried(pool("retried")));
    cancel_at_each(|| captures("key"));
    cancel_at_each(|| wrapped(pool("lent"), pool("taken"), pool("stored"), pool("measured")));
    cancel_at_each(|| coerced(None));
}
