//! A `write!` that an inner block imports would put a pointer into the frame in its closure.
use unawait::suspend;

mod lazy {
    macro_rules! write_later {
        ($out:expr, $text:literal) => {
            Box::new(move || $out.len())
        };
    }
    pub(crate) use write_later as write;
}

#[suspend]
async fn subject(out: String) -> Box<dyn Fn() -> usize> {
    std::future::ready(&out).await;
    {
        use lazy::write;
        write!(out, "text")
    }
}

fn main() {}
