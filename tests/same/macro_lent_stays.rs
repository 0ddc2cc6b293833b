//! What one macro has lent stays in place while another names it.
mod probe;
use probe::*;
use unawait::suspend;

struct Log(std::cell::RefCell<String>);

fn log() -> Log {
    Log(String::from("hello").into())
}

macro_rules! refs { ($($a:expr),*) => { [$(&$a),*] } }

macro_rules! set {
    ($a:ident) => {
        $a.0.replace(String::from("other text"))
    };
}

#[suspend]
async fn subject() {
    let mut x = log();
    let r = later(refs![x]).await;
    set!(x);
    println!("{}", r[0].0.borrow());
}

fn main() {
    show(subject())
}
