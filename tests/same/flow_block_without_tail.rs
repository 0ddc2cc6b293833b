//! A block that ends in an await and a `;` gives `()`, though nothing else says so.
mod probe;
use probe::*;
use unawait::suspend;

#[suspend]
async fn subject(goes_on: bool) {
    let alone = {
        pause().await;
    };
    let beside_return = if goes_on {
        pause().await;
    } else {
        return;
    };
    let _ = match goes_on {
        true => {
            pause().await;
        }
        false => panic!(),
    };
    println!("{alone:?} {beside_return:?}");
}

#[suspend]
async fn continues_in_macro() {
    for round in 0..2 {
        let pair = vec![later(1).await, if round == 0 { continue } else { 2 }];
        println!("{pair:?}");
    }
}

fn main() {
    cancel_at_each(|| subject(true));
    cancel_at_each(continues_in_macro);
}
