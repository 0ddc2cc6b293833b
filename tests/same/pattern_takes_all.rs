//! A pattern that binds every field leaves nothing, unless all are `Copy` and the type has a destructor.
mod probe;
use probe::*;
use unawait::suspend;

enum Job {
    Save(Noisy, u32),
    Skip(Noisy, Noisy),
    Guard(Guard),
}

struct Guard(u32);

impl Drop for Guard {
    fn drop(&mut self) {
        println!("drop guard {}", self.0);
    }
}

#[suspend]
async fn whole(job: Option<Job>) {
    match job {
        Some(Job::Save(text, count)) => println!("{text:?} {}", later(count).await),
        Some(Job::Guard(Guard(id))) => println!("{}", later(id).await),
        _ => pause().await,
    }
    pause().await;
}

#[suspend]
async fn fields(triple: (Noisy, Noisy, Noisy), fail: bool) {
    triple.1.touch();
    pause().await;
    let both = (triple.2, assert!(!fail), triple.0);
    later(both).await;
}

fn main() {
    cancel_at_each(|| whole(Some(Job::Save(Noisy::new("text"), 1))));
    cancel_at_each(|| whole(Some(Job::Skip(Noisy::new("a"), Noisy::new("b")))));
    cancel_at_each(|| whole(Some(Job::Guard(Guard(7)))));
    let triple = || (Noisy::new("0"), Noisy::new("1"), Noisy::new("2"));
    cancel_at_each(|| fields(triple(), false));
    show_panic(fields(triple(), true));
}
