//! A returned closure holds an `Rc`.
mod probe;
use probe::*;
use std::rc::Rc;
use unawait::suspend;

struct Shared(Rc<()>);

impl Shared {
    fn check(&self) {}
    fn churn(self) {
        for _ in 0..3_000_000 {
            drop(std::hint::black_box(self.0.clone()))
        }
    }
}

#[suspend]
async fn subject(rc: Rc<()>) -> impl FnOnce() {
    let s = Shared(rc);
    s.check();
    pause().await;
    let job = || s.churn();
    job
}

fn main() {
    let rc = Rc::new(());
    let jobs = [run(subject(rc.clone())), run(subject(rc.clone()))];
    for t in jobs.map(std::thread::spawn) {
        t.join().unwrap()
    }
    println!("count (must be 1) = {}", Rc::strong_count(&rc));
}
