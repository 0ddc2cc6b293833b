// A loop goes back to a label
//
// The loop's head gets a label, and its iterator
// becomes a field. Look at the Graph too.

#[suspend]
async fn sum(n: u32) -> u32 {
    let mut total = 0;
    for i in 0..n {
        total += fetch(i).await;
    }
    total
}
