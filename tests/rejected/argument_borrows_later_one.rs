//! E0597: an argument borrows a later one, which is dropped first.
use unawait::suspend;

struct Guard<'a>(&'a String);

impl Drop for Guard<'_> {
    fn drop(&mut self) {}
}

#[suspend]
async fn subject(mut guards: Vec<Guard<'_>>, name: String) {
    guards.push(Guard(&name));
    std::future::ready(()).await;
}

fn main() {}
