//! Tasks on tokio that end badly, beside one function that the attribute refuses.
use std::time::Duration;

async fn divide(by: u32) -> u32 {
    tokio::task::yield_now().await;
    12 / by
}

async fn wait() {
    tokio::time::sleep(Duration::from_secs(60)).await;
}

async fn refused() -> u32 {
    let numbers = [
        #[cfg_attr(all(), cfg(all()))]
        1,
    ];
    divide(numbers[0]).await
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let waiting = wait();
    let sleeper = tokio::runtime::Handle::current().spawn(waiting);
    _ = tokio::spawn(divide(0)).await;
    sleeper.abort();
    _ = sleeper.await;
    println!("{}", refused().await);
    tokio::join!(async { divide(1).await }, async { divide(2).await });
}
