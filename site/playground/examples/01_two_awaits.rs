// Two awaits, two labels
//
// Each await becomes a label. `name` is needed
// after the second, so it goes in the frame.
// `unread` never has to wait, so it does not.

#[suspend]
async fn greet(id: u32) -> String {
    let name: String = fetch_name(id).await;
    let unread: u32 = count_unread(id).await;
    format!("Hello, {name}! {unread} unread.")
}
