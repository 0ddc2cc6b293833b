//! E0515: a type that is called `String` has no values, which must not end what rustc checks.
use unawait::suspend;

trait Function {
    type Output;
}

impl<T> Function for fn() -> T {
    type Output = T;
}

type String = <fn() -> ! as Function>::Output;

macro_rules! same {
    ($value:expr) => {
        $value
    };
}

#[suspend]
async fn subject(bytes: Vec<u8>, is_never: bool) -> &'static [u8] {
    if is_never {
        let _name: String = panic!();
        std::future::ready(()).await;
    }
    same!(bytes.as_slice())
}

fn main() {}
