//! E0700: a returned closure reads a field behind a reference that the signature does not name.
use unawait::suspend;

struct Page {
    number: u32,
}

#[suspend]
async fn numbers(book: &[Page]) -> impl Iterator<Item = u32> + use<> {
    let page = book.first().unwrap();
    std::future::ready(&page).await;
    (0..2).map(|offset| offset + page.number)
}

fn main() {}
