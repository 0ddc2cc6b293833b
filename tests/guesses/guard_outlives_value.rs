//! The guard never comes back to its `match`, so `job` seems dead while the guard reads a part of it.
use unawait::suspend;

struct Job(String);

#[suspend(release_dead)]
async fn subject() {
    let job = Job("text".into());
    match job {
        Job(text) if { std::future::ready(()).await; println!("{text}"); return } => {}
        _ => {}
    }
}

fn main() {}
