// A lock held across an await
//
// A guard in the frame is a lock that is held. See
// the warning under Awaits. Then put the first two
// lines of the body in a block, `{ … }`.

#[suspend]
async fn visit(visits: &Mutex<u32>) {
    let mut count = visits.lock().unwrap();
    *count += 1;
    fetch(0).await;
}
