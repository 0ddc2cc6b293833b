use std::sync::Mutex;
use std::thread;

async fn count(counter: &Mutex<u32>) {
    let mut guard = counter.lock().unwrap();
    *guard += 1;
    pause().await;
}

async fn upload(path: &str) {
    let connection = connect();
    let message = compose(path);
    thread::sleep(BACKOFF);
    send(message).await;
}

async fn next_job(queue: &Mutex<Vec<Job>>) {
    if let Some(job) = queue.lock().unwrap().pop() {
        run(job).await;
    }
}

async fn race(名前: u32, stop: Signal) -> u32 {
    let 名前 = 名前 + measure("幅", 名前).await;
    tokio::select! {
        _ = stop.wait() => 0,
        _ = pause() => 名前,
    }
}
