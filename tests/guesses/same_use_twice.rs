//! The innermost `use` has the text of the outermost, and makes the call an unsafe one.
use std::future::ready;
use unawait::suspend;

#[suspend]
async fn subject() {
    use std::ptr::read as get;
    let mut counts = [0_u8];
    counts[0] += ready(1).await;
    {
        use std::convert::identity as get;
        {
            use std::ptr::read as get;
            get(counts.as_ptr());
        }
    }
}

fn main() {
    drop(subject());
}
