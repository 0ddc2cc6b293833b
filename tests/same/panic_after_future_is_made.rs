//! A temporary's destructor panics when the awaited future is there, and borrows a variable.
//! leaks
mod probe;
use probe::*;
use unawait::suspend;

struct Bomb;
struct Span<'a>(&'a str);

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("bomb");
    }
}

impl Drop for Span<'_> {
    fn drop(&mut self) {
        assert_eq!(self.0, "text");
    }
}

macro_rules! open_format {
    ($($tokens:tt)*) => { std::fmt::format(format_args!($($tokens)*)) };
}
use open_format as format_err;

fn bomb() -> (Bomb, u8) {
    (Bomb, 1)
}

fn hold(text: &str, _: String) -> std::future::Ready<Span<'_>> {
    std::future::ready(Span(text))
}

#[suspend]
async fn subject() {
    let mut older = Noisy::new("older");
    let text = Box::<str>::from("text");
    older.rename("renamed");
    hold(&text, format_err!("{}", bomb().1)).await;
}

#[suspend]
async fn lazy_message(is_fine: bool) {
    assert!(later(is_fine).await, "{}", {
        if is_fine {
            println!("never");
        }
        "message"
    });
}

fn main() {
    show_panic(subject());
    show(lazy_message(true));
}
