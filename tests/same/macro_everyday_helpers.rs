//! Unknown macros that format, defer, or leave the function.
mod probe;
use probe::*;
use unawait::suspend;

struct Deferred<F: FnMut()>(F);

impl<F: FnMut()> Drop for Deferred<F> {
    fn drop(&mut self) {
        self.0();
    }
}

macro_rules! defer {
    ($($code:tt)*) => { let _guard = Deferred(|| { $($code)* }); };
}
macro_rules! on_exit {
    ($($code:tt)*) => { defer!($($code)*) };
}
macro_rules! say {
    ($($arguments:tt)*) => { println!("{}", format_args!($($arguments)*)) };
}
macro_rules! fail {
    ($text:expr) => { return Err($text) };
}

struct Request {
    id: Noisy,
    body: Noisy,
}

#[suspend]
async fn defers() {
    let (path, lock) = (Noisy::new("path"), Noisy::new("lock"));
    on_exit! { Noisy::touch(&path) }
    defer! { lock.touch() }
    later((&path, &lock)).await;
}

#[suspend]
async fn says_a_field() {
    let (id, body) = (Noisy::new("id"), Noisy::new("body"));
    let request = Request { id, body };
    later(request.body.into_name()).await;
    say!("done {:?}", request.id);
}

#[suspend]
async fn says_what_is_borrowed() -> usize {
    let mut user = Noisy::new("user");
    user.rename(later("guest").await);
    let name = user.name();
    say!("{:?}", user);
    later(name).await.len()
}

#[suspend]
async fn says_in_closures() -> usize {
    let user = Noisy::new("user");
    pause().await;
    let cells = (1..3).flat_map(|row| (0..row).inspect(|_| say!("{user:?}")));
    let count = cells.count();
    later(count).await + user.name().len()
}

#[suspend]
async fn fails(rounds: u8) -> Result<(), &'static str> {
    let link = Noisy::new("link");
    for round in 0..rounds {
        if round == 1 {
            later(link.into_name()).await;
            fail!("closed")
        }
        later(&link).await.touch();
    }
    Ok(())
}

fn main() {
    cancel_at_each(defers);
    cancel_at_each(says_a_field);
    cancel_at_each(says_what_is_borrowed);
    cancel_at_each(says_in_closures);
    cancel_at_each(|| fails(1));
    cancel_at_each(|| fails(2));
}
