//! Programs with more of something than fits on a screen.

use std::sync::Arc;
use std::task::{Context, Waker};

use unawait::{JobBuilder, Mutex, delay, simulate, suspend, yield_now};

use crate::{SECOND, depth, load};

#[suspend]
pub async fn guests() {
    for number in 1..=2000 {
        let job = JobBuilder::new().name(format!("guest {number}"));
        job.spawn(load(number));
    }
}

pub fn runs() {
    for id in 1..=20 {
        simulate(load(id));
    }
    simulate(depth(29));
}

#[suspend]
pub async fn wordy() {
    let job = JobBuilder::new().name("a job with a very long name, ".repeat(5) + "in full");
    job.spawn(count_aloud((1..=40).collect()));
}

/// Its second arm is taller than the pane that shows it.
#[suspend]
async fn count_aloud(numbers: Vec<u32>) {
    delay(SECOND).await;
    println!("the first of the numbers in the list is {}", numbers[0]);
    println!("the second of the numbers in the list is {}", numbers[1]);
    println!("the third of the numbers in the list is {}", numbers[2]);
    println!("the fourth of the numbers in the list is {}", numbers[3]);
    println!("the fifth of the numbers in the list is {}", numbers[4]);
    println!("the sixth of the numbers in the list is {}", numbers[5]);
    println!("the seventh of the numbers in the list is {}", numbers[6]);
    println!("the eighth of the numbers in the list is {}", numbers[7]);
    println!("the ninth of the numbers in the list is {}", numbers[8]);
    println!("the tenth of the numbers in the list is {}", numbers[9]);
    unawait::block_for(SECOND);
}

/// Polls two tasks in turn, as any other executor would.
pub fn tasks() {
    let mut tasks = vec![Box::pin(serve(1)), Box::pin(serve(2))];
    let context = &mut Context::from_waker(Waker::noop());
    while !tasks.is_empty() {
        tasks.retain_mut(|task| task.as_mut().poll(context).is_pending());
    }
}

#[suspend]
async fn serve(client: u32) {
    yield_now().await;
    async { answer(client).await }.await;
}

#[suspend]
async fn answer(client: u32) {
    yield_now().await;
    println!("served {client}");
}

#[suspend]
pub async fn queue() {
    let counter = Arc::new(Mutex::new(()));
    for name in ["ada", "bob", "cy"] {
        JobBuilder::new()
            .name(name)
            .spawn(be_served(counter.clone()));
    }
}

#[suspend]
async fn be_served(counter: Arc<Mutex<()>>) {
    let _turn = counter.lock().await;
    delay(SECOND).await;
}

#[suspend]
pub async fn breakfast() {
    JobBuilder::new().name("cook").spawn(async {
        boil().await;
        toast().await;
    });
}

#[suspend]
async fn boil() {
    delay(SECOND).await;
}

#[suspend]
async fn toast() {
    delay(2 * SECOND).await;
}
