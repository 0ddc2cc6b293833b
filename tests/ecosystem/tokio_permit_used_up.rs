//! What `select!` and `join!` give stops borrowing once its parts have been consumed.
use tokio::sync::mpsc::{Receiver, Sender, channel};
use unawait::suspend;

#[suspend]
async fn selects(sender: Sender<u32>, receiver: &mut Receiver<u32>) {
    tokio::select! {
        biased;
        permit = sender.reserve() => permit.unwrap().send(1),
        message = receiver.recv() => println!("{message:?}"),
    }
    drop(sender);
}

#[suspend]
async fn joins(sender: Sender<u32>) {
    let (permit, value) = tokio::join!(sender.reserve(), async { 2 });
    permit.unwrap().send(value);
    drop(sender);
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (sender, mut receiver) = channel(2);
    selects(sender.clone(), &mut receiver).await;
    joins(sender).await;
    while let Some(message) = receiver.recv().await {
        println!("{message}");
    }
}
