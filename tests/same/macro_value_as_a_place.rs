//! A macro's value is a receiver, is matched, indexed or changed, whether it is `Copy` or not.
mod probe;
use probe::*;
use unawait::suspend;

macro_rules! must {
    ($value:expr) => {
        match $value {
            Ok(value) => value,
            Err(error) => return Err(error.to_string()),
        }
    };
}
macro_rules! lock {
    ($mutex:expr) => {
        $mutex.lock().unwrap()
    };
}

fn good<T>(value: T) -> Result<T, String> {
    Ok(value)
}

#[suspend]
async fn subject(line: &str) -> Result<String, String> {
    let counts = std::sync::Mutex::new((0, Vec::new()));
    let wide: u64 = must!(line.parse::<u32>()).into();
    lock!(counts).0 += must!(good([1, 2]))[1];
    lock!(counts).1.push(wide);
    let name = must!(good(Noisy::new("whole"))).into_name();
    let kept = must!(good((Noisy::new("kept"), Noisy::new("left")))).0;
    let trimmed = must!(good(line)).trim();
    pause().await;
    Ok(format!("{counts:?} {name} {} {trimmed}", kept.name()))
}

fn main() {
    cancel_at_each(|| subject("3"));
}
