// A destructor keeps its variable
//
// Nothing reads `timer`, but Rust drops it at the
// end of its scope, so it waits in the frame.
// Switch on release_dead, above, for Kotlin's rule.

#[suspend]
async fn timed(id: u32) -> u32 {
    let timer = Stopwatch::start();
    fetch(id).await
}
