// Half an expression has to wait
//
// The left side of `+` is known before the right
// side waits. It has no name here, yet it needs
// a field.

#[suspend]
async fn both(a: u32, b: u32) -> u32 {
    fetch(a).await + count_unread(b).await
}
