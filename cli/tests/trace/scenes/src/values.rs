//! Values that a student comes to see.

use unawait::{delay, suspend, yield_now};

use crate::SECOND;

#[derive(Debug)]
struct Counter {
    count: u32,
}

impl Counter {
    #[suspend]
    async fn bump(&mut self, by: u32) -> u32 {
        self.count += by;
        yield_now().await;
        self.count
    }
}

#[suspend]
pub async fn tally() {
    let mut counter = Counter { count: 0 };
    let a = counter.bump(5).await;
    let mut list: Vec<u32> = Vec::new();
    for more in 0..2 {
        list.push(a + more);
        yield_now().await;
    }
    let title = format!("from {a}");
    upload(&title, &list).await;
}

/// A plain future, so all its bytes lie in its caller's frame.
async fn upload(title: &str, list: &[u32]) {
    let buffer = [0_u8; 16_384];
    delay(SECOND).await;
    println!("{title}: {list:?} in {} bytes", buffer.len());
}
