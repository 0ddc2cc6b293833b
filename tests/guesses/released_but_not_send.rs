//! `release_dead` drops a variable, but a macro's temporary with an `Rc` stays.
mod probe;
use probe::*;
use std::rc::Rc;
use unawait::suspend;

struct Here(Rc<()>);

impl Here {
    fn id(&self) -> u8 {
        1
    }
}

impl Drop for Here {
    fn drop(&mut self) {
        println!("an Rc is dropped on {:?}", std::thread::current().name())
    }
}

macro_rules! id {
    () => {
        Here(Rc::new(())).id()
    };
}

#[suspend(release_dead)]
async fn subject() {
    let unused = Noisy::new("dead");
    later(id!()).await;
}

fn main() {
    let mut call = Box::pin(subject());
    step(call.as_mut());
    std::thread::spawn(move || show(call)).join().unwrap();
}
