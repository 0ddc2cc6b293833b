//! A jump stands in a known macro's argument, where the macro may hide another.
mod probe;
use probe::*;
use unawait::suspend;

struct Reads<'a>(&'a String);

impl Drop for Reads<'_> {
    fn drop(&mut self) {
        println!("reads {}", self.0);
    }
}

#[suspend]
async fn skips(rows: Vec<Option<u8>>) -> Option<u8> {
    later(&rows).await;
    for row in &rows {
        println!("{}", match row { Some(row) => row, None => continue });
    }
    for row in &rows {
        println!("{} {}", later(1).await, match row { Some(row) => row, None => break });
    }
    for row in &rows {
        println!("{}", (*row)?);
    }
    None
}

mod own {
    use super::*;

    macro_rules! eprintln {
        ($text:literal, $is_done:expr) => {
            if $is_done {
                break;
            }
        };
    }

    #[suspend]
    pub async fn hides_break(is_done: bool) {
        {
            let text = String::from("a text on the heap");
            let reads = Reads(&text);
            later(&reads).await;
            for _ in 0..2 {
                eprintln!("{}", if is_done { true } else { continue });
            }
            loop {
                eprintln!("{}", if is_done { true } else { continue });
                drop(reads);
                break;
            }
            pause().await;
        }
        pause().await;
    }
}

fn main() {
    cancel_at_each(|| skips(vec![Some(1), None, Some(2)]));
    cancel_at_each(|| own::hides_break(true));
}
