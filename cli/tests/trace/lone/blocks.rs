//! Prints in which order its blocks drop what they capture.
use unawait::{block_on, yield_now};

struct Loud(&'static str);

impl Drop for Loud {
    fn drop(&mut self) {
        print!("{} ", self.0);
    }
}

fn look(_: &Loud) {}

fn main() {
    for is_polled in [true, false] {
        let (a, b) = (Loud("a"), Loud("b"));
        let block = async move {
            look(&b);
            yield_now().await;
            look(&a);
        };
        is_polled.then(|| block_on(block));
    }
    let pair = (Loud("taken"), Loud("left"));
    block_on(async move { look(&pair.0) });
    let (pair, last) = ((Loud("first"), ()), Loud("second"));
    block_on(async move {
        look(&pair.0);
        look(&last);
    });
    print!("end ");
}
