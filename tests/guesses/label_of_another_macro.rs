//! Two labels have one spelling, and rustc tells them apart. Or they have two, and it does not.
use std::future::ready;
use unawait::suspend;

macro_rules! define {
    ($inner:lifetime) => {
        #[suspend]
        async fn hygienic() {
            'next: loop {
                $inner: loop {
                    ready(()).await;
                    break 'next;
                }
            }
        }
    };
}
define!('next);

#[suspend]
async fn raw() {
    'next: loop {
        ready(()).await;
        break 'r#next;
    }
}

fn main() {}
