//! A `drop` that a `#[cfg]` removes from a handler does not count.
mod probe;
use probe::*;
use unawait::suspend;

struct Guard<'a>(&'a Noisy);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.0.touch()
    }
}

impl Guard<'_> {
    fn check(&self) {}
}

#[suspend]
async fn subject() {
    tokio::select! { _ = pause() => {
        let n = Noisy::new("n");
        let g = Guard(&n);
        g.check();
        pause().await;
        #[cfg(feature = "early")]
        drop(g);
    } }
    println!("end");
}

fn main() {
    show(subject())
}
