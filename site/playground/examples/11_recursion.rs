// A function that awaits itself
//
// Each call has a frame on the heap, so this needs
// no `Box`. Without #[suspend], rustc refuses it:
// its future would have to contain itself.

#[suspend]
async fn triangle(n: u32) -> u32 {
    if n == 0 {
        return 0;
    }
    let below: u32 = triangle(n - 1).await;
    below + n
}
