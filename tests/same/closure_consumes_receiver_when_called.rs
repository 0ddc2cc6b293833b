//! A closure that may consume its receiver is used up by a call that does not get so far.
mod probe;
use probe::*;
use unawait::suspend;

struct Reader<'a>(&'a Noisy);

impl Reader<'_> {
    fn close(self) {}
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        self.0.touch();
    }
}

fn kept<T>(closure: T) -> T {
    closure
}

#[suspend]
async fn through_a_function() {
    let file = Box::new(Noisy::new("file"));
    let reader = Reader(&file);
    later(&reader).await;
    let close = kept(|is_done: bool| if is_done { reader.close() });
    close(false);
    drop(file);
}

#[suspend]
async fn in_a_list() {
    let file = Noisy::new("file");
    let reader = Reader(&file);
    later(&reader).await;
    for close in vec![|is_done: bool| if is_done { reader.close() }] {
        close(false);
        println!("called");
    }
    pause().await;
}

fn main() {
    cancel_at_each(through_a_function);
    cancel_at_each(in_a_list);
}
