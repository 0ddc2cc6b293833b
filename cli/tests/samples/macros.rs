//! Macros for the views to lay out. It is never built.

async fn serve(mut rx: Receiver<u32>, stop: Stop) -> u32 {
    loop {
        tokio::select! { biased; Some(n) = rx.recv(), if open() => record(n), _ = stop.wait() => break, }
    }
    debug!(target: "net", %stop, last = ?rx.last(), "the peer has gone, after {} items in all", rx.count());
    let reply = json!({ "status": "the peer has gone", "items": [1, 2, { "a": null }], "count": -1 });
    retry!(3, send(&reply, |x| { x * 2 }).await, Vec<u8>);
    locked! { let rows: Vec<u8> = load(&reply); if rows.len() < 3 { save(rows)?; } }
    0
}
