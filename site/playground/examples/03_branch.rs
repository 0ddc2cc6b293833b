// Branches meet again
//
// Only one branch waits. What comes after the `if`
// gets a label, so that both can go on there.

#[suspend]
async fn order(price: u32) -> u32 {
    if price > 100 {
        ask_manager(price).await;
    }
    let tax: u32 = price / 5;
    charge(price + tax).await
}
