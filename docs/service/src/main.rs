use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::mpsc::{Receiver, channel};
use tokio::time::{interval, sleep};

static SERVED: Mutex<u32> = Mutex::new(0);

async fn checksum(body: &str) -> u32 {
    let mut buffer = [0u8; 16384];
    buffer[..body.len()].copy_from_slice(body.as_bytes());
    let sum = buffer.iter().map(|&byte| u32::from(byte)).sum();
    sleep(Duration::from_millis(1)).await;
    sum
}

async fn count() {
    let mut served = SERVED.lock().unwrap();
    *served += 1;
    drop(served);
    sleep(Duration::from_millis(1)).await;
}

async fn handle(body: String) {
    count().await;
    println!("{}", checksum(&body).await);
}

async fn read_request(lines: &mut Receiver<String>) -> Option<String> {
    let head = lines.recv().await?;
    let body = lines.recv().await?;
    Some(head + &body)
}

async fn serve(mut lines: Receiver<String>) {
    let mut ticks = interval(Duration::from_secs(1));
    loop {
        tokio::select! {
            request = read_request(&mut lines) => match request {
                Some(request) => handle(request).await,
                None => break,
            },
            _ = ticks.tick() => println!("alive"),
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (client, lines) = channel(8);
    tokio::spawn(async move {
        for line in ["PUT ", "hello"] {
            client.send(line.to_owned()).await.unwrap();
        }
    });
    serve(lines).await;
}
