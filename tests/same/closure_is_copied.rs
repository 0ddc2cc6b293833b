//! A closure that only borrows is `Copy`, also where the machine has given it more than references.
mod probe;
use probe::*;
use unawait::suspend;

struct Job(u32);
impl Job {
    fn id(&self) -> u32 {
        self.0
    }
}
struct Page(String);
impl Page {
    fn text(&mut self) -> &mut String {
        &mut self.0
    }
}
fn size(text: &str) -> u32 {
    text.len() as u32
}
fn kept<F: Fn() -> u32>(closure: F) -> F {
    closure
}
fn run(closure: impl Fn() -> u32) -> u32 {
    closure()
}

#[suspend]
async fn while_borrowed() -> u32 {
    let (job, mut page) = (Job(1), Page("text".into()));
    let text = page.text();
    size(text);
    pause().await;
    let total = kept(|| job.id() + size(text));
    let borrowed = &total;
    pause().await;
    run(total) + borrowed()
}

#[suspend]
async fn by_another() -> u32 {
    let job = Job(2);
    later(&job).await;
    let id = kept(|| job.id());
    let first = run(move || id());
    pause().await;
    first + id()
}

fn main() {
    cancel_at_each(while_borrowed);
    cancel_at_each(by_another);
}
