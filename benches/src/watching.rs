//! What it costs a task that a dump could show it: `inspect::watch` beside await-tree.

use std::cell::Cell;

use await_tree::{Config, InstrumentAwait, Registry};
use unawait::inspect::watch;
use unawait::suspend;

use crate::Work;
use crate::calls::{poll, resumer};
use crate::functions::Pause;

const RESUMES: u64 = 5_000;

/// Resuming a task of three calls, each of which keeps one variable.
pub fn resume() -> Vec<Work> {
    vec![
        Work::new("watched/unawait".into(), RESUMES, || {
            resumer(RESUMES, |resumes| {
                Box::pin(watch("task", serve(1, resumes)))
            })
        }),
        Work::new("watched/await-tree".into(), RESUMES, || {
            resumer(RESUMES, |resumes| {
                let root = Registry::new(Config::default()).register((), "task");
                Box::pin(root.instrument(with_spans::serve(1, resumes)))
            })
        }),
        Work::new("large/unawait".into(), RESUMES, || {
            resumer(RESUMES, |resumes| {
                let (name, rows) = ("x".repeat(10 << 20), vec![7; 10 << 20]);
                Box::pin(watch("task", serve_large(name, rows, resumes)))
            })
        }),
        Work::new("unwatched/unawait".into(), RESUMES, || {
            // Another task is watched meanwhile, and has been polled on this thread.
            let mut other = Box::pin(watch("other", std::future::pending::<()>()));
            assert!(poll(other.as_mut()).is_pending());
            let mut sample = resumer(RESUMES, |resumes| Box::pin(serve(1, resumes)));
            move || {
                let _alive = &other;
                sample();
            }
        }),
        Work::new("unwatched/await-tree".into(), RESUMES, || {
            resumer(RESUMES, |resumes| Box::pin(with_spans::serve(1, resumes)))
        }),
    ]
}

#[suspend]
async fn serve(client: u32, resumes: &Cell<u64>) -> u32 {
    answer(client + 1, resumes).await + client
}

#[suspend]
async fn answer(request: u32, resumes: &Cell<u64>) -> u32 {
    read(resumes).await + request
}

#[suspend]
async fn serve_large(name: String, rows: Vec<u8>, resumes: &Cell<u64>) -> u32 {
    answer_large(rows, resumes).await + name.len() as u32
}

#[suspend]
async fn answer_large(rows: Vec<u8>, resumes: &Cell<u64>) -> u32 {
    read(resumes).await + rows.len() as u32
}

#[suspend]
async fn read(resumes: &Cell<u64>) -> u32 {
    loop {
        Pause::default().await;
        resumes.set(resumes.get() + 1);
    }
}

/// The same three, with a span at each await. A span has a fixed text, and no values.
mod with_spans {
    use super::*;

    pub async fn serve(client: u32, resumes: &Cell<u64>) -> u32 {
        answer(client + 1, resumes).instrument_await("answer").await + client
    }

    async fn answer(request: u32, resumes: &Cell<u64>) -> u32 {
        read(resumes).instrument_await("read").await + request
    }

    async fn read(resumes: &Cell<u64>) -> u32 {
        loop {
            Pause::default().instrument_await("pause").await;
            resumes.set(resumes.get() + 1);
        }
    }
}
