//! At the top of the function, the inner block's trait would take the last call from the slice.
use unawait::suspend;

#[suspend]
async fn subject(list: Vec<u8>) -> bool {
    {
        trait Never {
            fn contains(&self, _: &u8) -> bool {
                false
            }
        }
        impl Never for Vec<u8> {}
        std::future::ready(list.contains(&1)).await;
    }
    list.contains(&1)
}

fn main() {
    drop(subject(vec![1]));
}
