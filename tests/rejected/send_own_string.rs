//! not Send: a type of the user's own, named `String`, holds an `Rc`.
use unawait::yield_now as pause;
use std::rc::Rc;
use unawait::suspend;
struct String {
    len: usize,
    shared: Rc<str>,
}

#[suspend]
async fn f(text: String) -> usize {
    pause().await;
    text.len
}

fn main() {
    let shared: Rc<str> = "x".into();
    let call = f(String {
        len: 1,
        shared: shared.clone(),
    });
    std::thread::spawn(move || unawait::block_on(call)).join().unwrap();
    println!(
        "an Rc was dropped on another thread: {}",
        Rc::strong_count(&shared)
    );
}
