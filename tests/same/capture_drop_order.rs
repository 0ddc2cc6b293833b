//! What a closure or a block has taken is dropped in the order of its first mentions.
mod probe;
use probe::*;
use unawait::suspend;

struct Conn(Noisy);

impl Conn {
    fn upgrade(self) -> usize {
        self.0.name().len()
    }
}

fn skip(_: impl FnOnce(bool) -> usize) {}

fn call(action: impl FnOnce(bool) -> usize) {
    println!("{}", action(false));
}

#[suspend]
async fn subject(way: u32) {
    let pair = (Noisy::new("left"), Noisy::new("right"));
    let (first, second) = (Conn(Noisy::new("first")), Conn(Noisy::new("second")));
    pair.0.touch();
    first.0.touch();
    second.0.touch();
    pause().await;
    match way {
        0 => {
            async {
                pause().await;
                drop(pair.1);
                second.upgrade() + first.upgrade()
            }
            .await;
        }
        1 => skip(|_| pair.1.into_name().len() + second.upgrade() + first.upgrade()),
        2 => call(|go| if go { second.upgrade() + first.upgrade() } else { 0 }),
        _ => {
            let action = |go: bool| if go { second.upgrade() + first.upgrade() } else { 0 };
            pause().await;
            println!("{}", action(false));
        }
    }
    pause().await;
}

#[suspend]
async fn stored_block() {
    let noisy = Noisy::new("inner");
    let inner = async move { noisy.touch() };
    let view = &inner;
    later(size_of_val(view)).await;
    async { inner.await }.await;
}

fn main() {
    (0..4).for_each(|way| cancel_at_each(|| subject(way)));
    cancel_at_each(stored_block);
}
