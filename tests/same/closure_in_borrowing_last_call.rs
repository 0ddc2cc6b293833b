//! A last call borrows its receiver, and has a closure or a borrowed temporary among its arguments.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn pieces() -> usize {
    let (text, bytes) = later((String::from("a bc"), vec![1, 1, 2])).await;
    let mut total = 0;
    for word in text.split(|it| it == ' ') {
        total += later(word.len()).await;
    }
    for run in bytes.chunk_by(|a, b| a == b) {
        total += later(run.len()).await;
    }
    total
}

#[suspend]
async fn logged(name: &str) {
    let log = |line: &str| println!("{line}");
    log(&format!("got {name}"));
    pause().await;
    if name.len() > 1 {
        log(&name.to_lowercase())
    }
}

#[suspend]
async fn in_another_closure(given: Result<u8, u8>) -> Result<u8, usize> {
    let fail = |why: &str| why.len();
    let value = later(given).await.map_err(|it| fail(&it.to_string()))?;
    pause().await;
    Ok(value)
}

fn main() {
    cancel_at_each(pieces);
    cancel_at_each(|| logged("Ann"));
    cancel_at_each(|| in_another_closure(Err(10)));
}
