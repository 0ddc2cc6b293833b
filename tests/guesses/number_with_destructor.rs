//! A method of a number gives a value with a destructor.
mod probe;
use probe::*;
use unawait::suspend;

struct Permit<'a>(&'a Noisy);

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.touch()
    }
}

impl Permit<'_> {
    fn check(&self) {}
}

trait Units {
    fn reserve(self, pool: &Noisy) -> Permit<'_>;
}

impl Units for u32 {
    fn reserve(self, pool: &Noisy) -> Permit<'_> {
        Permit(pool)
    }
}

fn look(_: &Permit) {}

#[suspend]
async fn subject() {
    {
        let pool = Noisy::new("pool");
        pool.touch();
        let permit = 3u32.reserve(&pool);
        look(&permit);
        pause().await;
    }
    println!("end");
}

fn main() {
    show(subject())
}
