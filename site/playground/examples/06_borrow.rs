// A frame that points into itself
//
// The awaited future holds `&line`, and both are in
// the frame. So the frame must not move: that is
// what `Pin` promises. Put the cursor on `line`.

#[suspend]
async fn announce(id: u32) {
    let line: String = format!("user {id}");
    print_line(&line).await;
}
