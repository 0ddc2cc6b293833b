//! A macro whose tokens are items declares them for its whole block, and once.
mod probe;
use probe::*;
use std::sync::LazyLock;
use unawait::suspend;

macro_rules! lazy_static {
    ($(static ref $name:ident: $type:ty = $value:expr;)*) => {
        $(static $name: LazyLock<$type> = LazyLock::new(|| $value);)*
    };
}

macro_rules! flags {
    ($(#[$attribute:meta])* struct $name:ident: $type:ty;) => {
        $(#[$attribute])*
        struct $name($type);
    };
}

macro_rules! projected {
    ($item:item) => {
        $item
    };
}

#[suspend]
async fn with_field(index: usize) -> usize {
    projected! {
        struct Wrapper { index: usize }
    }
    later(Wrapper { index }).await.index
}

#[suspend]
async fn subject(index: usize) -> String {
    lazy_static! {
        static ref NAMES: Vec<&'static str> = mark("names", vec!["a", "b"]);
    }
    let name = later(NAMES[index]).await;
    if index > 0 {
        flags! {
            #[derive(Debug)]
            struct Mode: usize;
        }
        let mode = later(Mode(NAMES.len())).await;
        return format!("{mode:?} {}", mode.0);
    }
    format!("{name} of {}", NAMES.len())
}

fn main() {
    show(with_field(2));
    cancel_at_each(|| subject(0));
    cancel_at_each(|| subject(1));
}
