//! A destructor reads a `String` or a `Vec`, whose own drop nobody can see.
mod probe;
use probe::*;
use unawait::suspend;

struct Span<'a>(&'a str);

impl Drop for Span<'_> {
    fn drop(&mut self) {
        println!("leaving {:?}", self.0.as_bytes());
    }
}

trait Count {
    fn count(&self) -> Span<'_>;
}

impl Count for String {
    fn count(&self) -> Span<'_> {
        Span(self)
    }
}

impl std::ops::Add<u8> for Span<'_> {
    type Output = Self;
    fn add(self, _: u8) -> Self {
        self
    }
}

#[suspend]
async fn leaves_early(limit: usize) -> Option<usize> {
    let size = loop {
        let name = String::from("job");
        if name.len() > limit {
            break limit;
        }
        let _span = Span(&name);
        name.parse::<u8>().ok()?;
        pause().await;
    };
    Some(size)
}

#[suspend]
async fn seems_a_number() {
    {
        let name = String::from("job");
        later(&name).await;
        let count = name.count();
        let _more = count + 1;
    }
    pause().await;
}

mod arena {
    use super::{Span, later, pause};
    use unawait::suspend;

    struct String<'a>(#[allow(dead_code)] Span<'a>);

    impl<'a> String<'a> {
        fn new(text: &'a str) -> Self {
            String(Span(text))
        }
    }

    #[suspend]
    pub async fn seems_a_string() {
        {
            let arena = "job".to_owned();
            later(&arena).await;
            let _text = String::new(&arena);
        }
        pause().await;
    }
}

fn main() {
    cancel_at_each(|| leaves_early(9));
    cancel_at_each(seems_a_number);
    cancel_at_each(arena::seems_a_string);
}
