// The edition decides a drop
//
// On 2024, the guard of an `if let` is gone before
// the `else`. Choose edition 2021, above, and the
// lock is held across the await.

#[suspend]
async fn cached(cache: &Mutex<Option<u32>>) -> u32 {
    if let Some(hit) = *cache.lock().unwrap() {
        hit
    } else {
        fetch(0).await
    }
}
