//! Shared references to locals, and to other references, stay valid across awaits.
#![allow(unused_imports)]
mod probe;
use probe::*;
use unawait::suspend;

#[allow(refining_impl_trait)]
fn longest<'a>(a: &'a str, b: &'a str) -> ::unawait::Coroutine<&'a str, impl Sized> {
    use ::unawait::machine::{
        Coroutine, Done, Live, Slot, Step, Suspended, any, Await as _, Show as _,
    };
    /// Where `longest` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 8: `pause().await`
        Pause,
    }
    /// What `longest` keeps while it is suspended.
    struct Frame<Pause, B, A> {
        pause: Slot<Pause>,
        /// Crosses `Pause`: read at line 9.
        b: Slot<B>,
        /// Crosses `Pause`: read at line 9.
        a: Slot<A>,
    }
    if false {
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            let a = a;
            let b = b;
            if false {
                return any::<&'a str>();
            }
            pause().await;
            if a.len() >= b.len() { a } else { b }
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    unsafe {
        let frame = Frame {
            pause: Slot::empty(),
            b: Slot::new(b),
            a: Slot::new(a),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<&'a str> {
                loop {
                    match *label {
                        Label::Start => {
                            frame.pause.begin(pause());
                            *label = Label::Pause;
                        }
                        Label::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            let a = frame.a.get();
                            let b = frame.b.get();
                            return Done(if a.len() >= b.len() { a } else { b });
                        }
                    }
                }
            },
            |label, frame, table| {
                table
                    .function(
                        "longest",
                        ::core::file!(),
                        label as usize,
                        &[("Start", 7), ("Pause", 8)],
                    );
                table.variable("a", frame.a.show(), &[Live(0..=1)]);
                table.variable("b", frame.b.show(), &[Live(0..=1)]);
            },
        )
    }
}

#[allow(refining_impl_trait)]
fn subject() -> ::unawait::Coroutine<String, impl Sized> {
    use ::unawait::machine::{
        Borrowed, Coroutine, Done, Live, Shared, Slot, Step, Suspended, any, plain,
        Await as _, Show as _,
    };
    /// Where `subject` goes on when it is resumed.
    enum Label {
        Start,
        /// Line 19: `pause().await`
        Pause,
        /// Line 20: `longest(words[0], words[1]).await`
        Longest,
        /// Line 21: `pause().await`
        Pause2,
    }
    /// What `subject` keeps while it is suspended.
    struct Frame<Pause2, Winner, Longest, Pause, Words, Sentence, Far, Near, Number> {
        pause_2: Slot<Pause2>,
        /// Crosses `Pause2`: read at line 23.
        winner: Slot<Winner>,
        longest: Slot<Longest>,
        pause: Slot<Pause>,
        /// Crosses `Pause`: read at line 20.
        words: Slot<Words>,
        /// Crosses 3 labels from `Pause` to `Pause2` in place: borrowed at line 18.
        sentence: Slot<Sentence>,
        /// Crosses 3 labels from `Pause` to `Pause2`: read at line 23.
        far: Slot<Far>,
        /// Crosses 3 labels from `Pause` to `Pause2` in place: borrowed at line 16.
        near: Slot<Near>,
        /// Crosses 3 labels from `Pause` to `Pause2` in place: borrowed at line 15.
        number: Slot<Number>,
    }
    if false {
        plain::<Vec<()>>();
        /// Never runs: rustc checks borrows, moves and `Send` on the source as written.
        #[allow(unused_doc_comments)]
        return Coroutine::checked(async move {
            if false {
                return any::<String>();
            }
            let number = 41;
            let near = &number;
            let far = &near;
            let sentence = String::from("quiet harbour lights");
            let words: Vec<&str> = sentence.split(' ').collect();
            pause().await;
            let winner = longest(words[0], words[1]).await;
            pause().await;
            println!("same place: {}", std::ptr::eq(*far, &number));
            format!("{winner} {}", **far + 1)
        });
    }
    #[allow(warnings, unused, clippy::all, clippy::pedantic)]
    #[allow(dangerous_implicit_autorefs)]
    unsafe {
        let frame = Frame {
            pause_2: Slot::empty(),
            winner: Slot::empty(),
            longest: Slot::empty(),
            pause: Slot::empty(),
            words: Slot::empty(),
            sentence: Slot::empty(),
            far: Slot::empty(),
            near: Slot::empty(),
            number: Slot::empty(),
        };
        Coroutine::new(
            Label::Start,
            frame,
            |label, frame, continuation| -> Step<String> {
                loop {
                    match *label {
                        Label::Start => {
                            let number = frame.number.put(41);
                            let near = frame.near.put(&*number);
                            let far = &*near;
                            let sentence = frame
                                .sentence
                                .put(String::from("quiet harbour lights"));
                            let words: Vec<&str> = (*sentence).split(' ').collect();
                            frame.pause.begin(pause());
                            frame.far.save(far);
                            frame.words.save(words);
                            *label = Label::Pause;
                        }
                        Label::Pause => {
                            let Done(_) = frame.pause.resume(continuation) else {
                                return Suspended;
                            };
                            let words = frame.words.take();
                            frame.longest.begin(longest(words[0], words[1]));
                            *label = Label::Longest;
                        }
                        Label::Longest => {
                            let Done(winner) = frame.longest.resume(continuation) else {
                                return Suspended;
                            };
                            frame.pause_2.begin(pause());
                            frame.winner.save(winner);
                            *label = Label::Pause2;
                        }
                        Label::Pause2 => {
                            let Done(_) = frame.pause_2.resume(continuation) else {
                                return Suspended;
                            };
                            let number = frame.number.in_place();
                            let far = frame.far.get();
                            let winner = frame.winner.take();
                            println!("same place: {}", std::ptr::eq(*far, &*number));
                            return Done(format!("{winner} {}", **far + 1));
                        }
                    }
                }
            },
            |label, frame, table| {
                table
                    .function(
                        "subject",
                        ::core::file!(),
                        label as usize,
                        &[("Start", 13), ("Pause", 19), ("Longest", 20), ("Pause2", 21)],
                    );
                table.variable("number", frame.number.show(), &[Shared(1..=3)]);
                table.variable("near", frame.near.show(), &[Borrowed(1..=3)]);
                table.variable("far", frame.far.show(), &[Live(1..=3)]);
                table.variable("sentence", frame.sentence.show(), &[Borrowed(1..=3)]);
                table.variable("words", frame.words.show(), &[Live(1..=1)]);
                table.variable("winner", frame.winner.show(), &[Live(3..=3)]);
            },
        )
    }
}

fn main() {
    show(subject());
}
