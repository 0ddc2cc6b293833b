//! Blocks that borrow, change and take what is around them.
#![deny(warnings)]
use unawait::{block_on, yield_now};

#[derive(Debug)]
struct Till {
    sales: Vec<u32>,
    total: u32,
}

impl Till {
    async fn close(&mut self, tips: &[u32]) -> u32 {
        let count = async {
            yield_now().await;
            self
                .sales
                .push(tips[0]);
        };
        let sum = async {
            self.total += tips.len() as u32;
        };
        count.await;
        sum.await;
        async {
            let digits = format!("{}", self.total);
            digits.len() as u32
        }
        .await
    }
}

fn main() {
    let prices = vec![2, 3];
    let (mut total, mut seen) = (0, Vec::new());
    let (receipt, name) = (String::from("paid"), "Ada");
    let taken = block_on(async {
        for price in &prices {
            yield_now().await;
            total += price;
            async { seen.push(total) }.await;
        }
        let sales = seen.clone();
        let mut till = Till { sales, total };
        till.close(&prices).await;
        println!("{name} {till:?}");
        receipt
    });
    println!("{taken} {total} {seen:?} {prices:?}");

    // The inner block takes a `count` that is not the one which the outer block changes.
    let mut count = 0;
    block_on(async {
        count += 1;
        let mut count = String::new();
        async move { count.push('1') }.await;
    });
    assert_eq!(count, 1);

    // `assert!` would print how the machine spells `total`, so this block stays plain.
    block_on(async { assert!(total > 0) });
}
