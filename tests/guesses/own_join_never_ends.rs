//! Nothing after this `join!` is checked, and inspection would show `seen` while it is replaced.
#![allow(warnings)]
use unawait::suspend;

macro_rules! join {
    ($($future:expr),*) => { ($($future.await,)*) };
}

async fn serve(text: &mut String) -> ! {
    loop {
        *text = String::new();
        std::future::pending::<()>().await
    }
}

#[suspend]
async fn subject(mut text: String) {
    let seen = &text[..];
    join!(serve(&mut text));
    println!("{seen}");
}

fn main() {}
