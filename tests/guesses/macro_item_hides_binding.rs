//! A macro declares a function under the name of a variable: in a closure, and of an `if let`.
#![allow(warnings)]
use std::future::ready;
use unawait::suspend;

macro_rules! declare {
    () => { fn job() {} };
}

#[suspend]
async fn in_closure(job: String) {
    let text = &job[..];
    ready(text).await;
    drop(move || {
        declare!();
        drop(job)
    });
    ready(text).await;
}

#[suspend]
async fn in_branch(queued: Option<String>) {
    if let Some(job) = queued {
        let text = &job[..];
        ready(text).await;
        {
            declare!();
            drop(job);
        }
        ready(text).await;
    }
}

fn main() {}
