//! E0700: a returned closure takes apart a value that borrows, which the signature does not allow.
use unawait::suspend;

struct Entry<'a>(String, (String, &'a String));

#[suspend]
async fn printer(entry: Entry<'_>) -> impl FnOnce() + use<> {
    std::future::ready(&entry).await;
    || {
        let Entry(name, rest) = entry;
        println!("{name} {rest:?}");
    }
}

fn main() {}
