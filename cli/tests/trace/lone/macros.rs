//! Leaves by each `?` in turn, and each stands among a macro's arguments.

async fn show([first, second, third, fourth]: [Option<u32>; 4]) -> Option<()> {
    unawait::yield_now().await;
    println!(
        "{} {}",
        first?,
        second?
    );
    assert!(third? > 0);
    let _ = vec![fourth?; 2];
    Some(())
}

fn main() {
    for missing in 0..5 {
        unawait::block_on(show(std::array::from_fn(|at| (at != missing).then_some(1))));
    }
}
