//! What a pattern or `..base` has only copied may change or go before the rest is dropped.
mod probe;
use probe::*;
use std::sync::Arc;
use unawait::suspend;

struct Request(Option<u32>, Noisy, Option<Noisy>, Noisy);

struct Limits {
    name: String,
    high: u64,
}

struct Job {
    limits: Arc<Limits>,
    _log: Noisy,
}

#[suspend]
async fn sibling_changes() -> Option<u32> {
    let [body, reply, rest] = ["body", "reply", "rest"].map(Noisy::new);
    let mut request = Request(Some(1), body, Some(reply), rest);
    if let Request(Some(id), body, Some(reply), _) = request {
        println!("{id} {body:?} {reply:?}");
    }
    pause().await;
    request.0.take()
}

#[suspend]
async fn target_changes() -> Option<u32> {
    let (mut limit, counts) = (Some(1), vec![2]);
    let job = Some((
        &mut limit,
        &counts[0],
        Noisy::new("body"),
        Noisy::new("rest"),
    ));
    if let Some((Some(limit), &count, body, _)) = job {
        *limit += count;
        drop(body);
    }
    pause().await;
    drop(counts);
    limit.take()
}

#[suspend]
async fn base_goes(job: Job) -> (String, u64) {
    let name = String::from("new");
    let limits = Limits {
        name,
        ..*job.limits
    };
    pause().await;
    drop(job.limits);
    (limits.name, limits.high)
}

struct Config {
    limits: Limits,
}

#[suspend]
async fn base_behind_pointer(pair: (Arc<Config>, Noisy)) -> u64 {
    let name = String::from("new");
    let limits = Limits {
        name,
        ..pair.0.limits
    };
    pause().await;
    drop(pair.0);
    limits.high
}

#[suspend]
async fn coercion_moves(all: (Box<Noisy>, Noisy, Noisy)) {
    later(&all.2).await;
    let finish = move || {
        let _: Box<dyn std::fmt::Debug> = all.0;
        drop(all.1)
    };
    (later(finish).await)();
}

fn main() {
    cancel_at_each(|| coercion_moves((Noisy::new("a").into(), Noisy::new("b"), Noisy::new("c"))));
    cancel_at_each(sibling_changes);
    cancel_at_each(target_changes);
    let limits = || Limits {
        name: String::from("old"),
        high: 2,
    };
    cancel_at_each(|| {
        base_goes(Job {
            limits: limits().into(),
            _log: Noisy::new("log"),
        })
    });
    cancel_at_each(|| base_behind_pointer((Config { limits: limits() }.into(), Noisy::new("log"))));
}
