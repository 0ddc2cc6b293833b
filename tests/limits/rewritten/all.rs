//! For each case in the folder above, the same function as docs/limits.md says to write it.
#![allow(warnings)]

/// Runs the call to its end, and prints the case's name if that gives the result.
macro_rules! check {
    ($call:expr => $result:expr) => {
        pub fn check() {
            assert_eq!(unawait::block_on($call), $result);
            println!("{}", module_path!());
        }
    };
}

mod dangling_variable {
    use unawait::{suspend, yield_now as pause};

    fn first_word(text: &str) -> &str {
        text
    }

    #[suspend]
    async fn run() {
        _ = first_word(&String::from("hello"));
        pause().await;
    }

    check!(run() => ());
}

mod enum_with_destructor {
    use unawait::{suspend, yield_now as pause};

    enum Job {
        Wait(u32),
        Stop,
    }

    impl Drop for Job {
        fn drop(&mut self) {}
    }

    #[suspend]
    async fn run() {
        let job = Job::Wait(1);
        match &job {
            Job::Wait(seconds) => pause().await,
            Job::Stop => {}
        }
    }

    check!(run() => ());
}

mod field_in_untyped_closure {
    use unawait::suspend;

    async fn send(_text: &str) {}

    #[suspend]
    async fn run(pair: (String, String)) -> Option<usize> {
        send(&pair.1).await;
        Some("word").map(move |word: &str| word.len() + pair.0.len())
    }

    check!(run(("a".into(), "b".into())) => Some(5));
}

mod field_refilled {
    use unawait::{suspend, yield_now as pause};

    struct Pair(Vec<u8>, Vec<u8>);

    #[suspend]
    async fn run(mut pair: Pair) {
        let first = pair.0;
        pause().await;
        pair.0 = first;
    }

    check!(run(Pair(vec![1], vec![2])) => ());
}

mod guard_chooses_side {
    use unawait::{suspend, yield_now as pause};

    struct Token(String);

    impl Token {
        fn close(self) {}
    }

    #[suspend]
    async fn run(pair: Option<(Token, Token)>) {
        match pair {
            Some((token, _)) | Some((_, token)) if token.0.is_empty() => pause().await,
            _ => {}
        }
    }

    check!(run(Some((Token("a".into()), Token("".into())))) => ());
}

mod expected_type {
    use unawait::{suspend, yield_now as pause};

    fn show(_: (Box<dyn Send>, u8), _: ()) {}

    #[suspend]
    async fn run() {
        show((Box::new(1) as Box<dyn Send>, 2), pause().await);
    }

    check!(run() => ());
}

mod static_constant {
    use unawait::suspend;

    enum Level {
        Info,
    }

    async fn log(_: &'static Level) {}

    #[suspend]
    async fn run() {
        log(const { &Level::Info }).await;
    }

    check!(run() => ());
}

mod macro_borrows {
    use unawait::suspend;

    macro_rules! head {
        ($rows:expr) => {
            &$rows[..1]
        };
    }

    #[suspend]
    async fn run(mut rows: Vec<u32>) -> usize {
        let all: &[u32] = &rows;
        let head = head!(all);
        head.len() + rows.len()
    }

    check!(run(vec![1, 2]) => 3);
}

mod closure_in_chain {
    use std::num::ParseIntError;
    use unawait::suspend;

    #[suspend]
    async fn run(text: &str) -> Result<Vec<u8>, ParseIntError> {
        std::future::ready(words(text).map(|word| Some(word.parse::<u8>())).flatten().collect()).await
    }

    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(' ')
    }

    check!(run("1 2") => Ok(vec![1, 2]));
}

mod macro_changes_a_part {
    use unawait::{suspend, yield_now as pause};

    macro_rules! or_zero {
        ($value:expr) => {
            $value.unwrap_or(0)
        };
    }

    #[suspend]
    async fn run(mut pair: (String, Vec<usize>)) -> usize {
        let name = &pair.0;
        pause().await;
        let rows = &mut pair.1;
        or_zero!(rows.pop()) + name.len()
    }

    check!(run(("a".into(), vec![2])) => 3);
}

mod macro_declares_two {
    use unawait::suspend;

    macro_rules! pair {
        () => {
            (String::from("client"), String::from("server"))
        };
    }

    #[suspend]
    async fn run() -> usize {
        let (client, server) = pair!();
        std::future::ready(client.len()).await + server.len()
    }

    check!(run() => 12);
}

mod macro_shadows {
    use unawait::suspend;

    macro_rules! counter {
        ($name:ident) => {
            let $name = 0;
        };
    }

    #[suspend]
    async fn run(hits: u32) -> u32 {
        counter!(fresh);
        hits + fresh
    }

    check!(run(2) => 2);
}

mod macro_breaks_with_value {
    use unawait::suspend;

    macro_rules! finish {
        ($value:expr) => {
            break $value
        };
    }

    #[suspend]
    async fn run() -> u32 {
        loop {
            break 1;
        }
    }

    check!(run() => 1);
}

mod macro_in_closure {
    use unawait::{suspend, yield_now as pause};

    macro_rules! bump {
        ($count:expr) => {
            $count += 1
        };
    }

    #[suspend]
    async fn run(mut count: u32) -> u32 {
        let mut bump = || {
            let count = &mut count;
            bump!(*count)
        };
        pause().await;
        bump();
        count
    }

    check!(run(1) => 2);
}

mod macro_pattern {
    use unawait::suspend;

    macro_rules! some {
        ($name:ident) => {
            Some($name)
        };
    }

    #[suspend]
    async fn run(value: Option<u32>) -> u32 {
        if let Some(value) = value { value } else { 0 }
    }

    check!(run(Some(4)) => 4);
}

mod own_container {
    use unawait::{suspend, yield_now as pause};

    struct Vec<T>(T);

    type Rows = Vec<u32>;

    #[suspend]
    async fn run(_rows: Rows) {
        pause().await;
    }

    check!(run(Vec(1)) => ());
}

mod own_variant {
    use unawait::{suspend, yield_now as pause};

    enum Reply {
        Ok(u32),
    }

    #[suspend]
    async fn run(reply: Reply) {
        let Reply::Ok(_count) = reply;
        pause().await;
    }

    check!(run(Reply::Ok(1)) => ());
}

mod item_name {
    use unawait::{suspend, yield_now as pause};

    #[suspend]
    async fn run() {
        {
            fn inner_limit() {}
            pause().await;
        }
        fn limit() {}
    }

    check!(run() => ());
}

mod both_sides_await {
    use std::future::ready;
    use unawait::suspend;

    #[suspend]
    async fn run(mut counts: Vec<u32>) -> u32 {
        let index = ready(0).await;
        counts[index] += ready(1).await;
        counts[0]
    }

    check!(run(vec![1]) => 2);
}

mod continue_in_condition {
    use unawait::{suspend, yield_now as pause};

    #[suspend]
    async fn run(mut tries: u32) {
        loop {
            tries -= 1;
            if tries > 5 {
                continue;
            } else if tries == 0 {
                break;
            }
            pause().await;
        }
    }

    check!(run(8) => ());
}

mod if_let_guard {
    use std::future::ready;
    use unawait::suspend;

    #[suspend]
    async fn run(key: u32) {
        match key {
            0 => if let Some(_found) = ready(Some(1)).await {},
            _ => {}
        }
    }

    check!(run(0) => ());
}

mod ignored_parameter {
    use unawait::suspend;

    #[suspend]
    #[unsafe(no_mangle)]
    async fn run(_unused: Box<dyn Send>) {}

    check!(run(Box::new(1)) => ());
}

mod borrowed_constant {
    use unawait::suspend;

    const EMPTY: String = String::new();

    async fn show(_: &String) {}

    #[suspend]
    async fn run() {
        let empty = EMPTY;
        show(&empty).await;
    }

    check!(run() => ());
}

mod branch_types {
    use std::future::ready;
    use unawait::suspend;

    #[suspend]
    async fn run(text: String, wait: bool) -> usize {
        let view: &str = if wait {
            ready(text.as_str()).await
        } else {
            &text
        };
        view.len()
    }

    check!(run("four".into(), true) => 4);
}

mod macro_like_a_log {
    use unawait::suspend;

    macro_rules! fail {
        ($message:literal) => {
            return Err($message)
        };
    }

    #[suspend]
    async fn run() -> Result<(), &'static str> {
        fail!("failed");
    }

    check!(run() => Err("failed"));
}

mod macro_is_a_place {
    use unawait::suspend;

    macro_rules! first {
        ($pair:expr) => {
            $pair.0
        };
    }

    #[suspend]
    async fn run(mut pair: (u32, u32)) -> u32 {
        std::mem::take(&mut pair.0);
        pair.0
    }

    check!(run((1, 2)) => 0);
}

mod other_edition {
    use std::future::ready;
    use unawait::suspend;

    #[suspend(edition = 2024)]
    async fn run(lock: std::sync::Mutex<u32>) -> u32 {
        let _first = 1;
        ready(*lock.lock().unwrap()).await
    }

    check!(run(5.into()) => 5);
}

mod overridden_default {
    use unawait::suspend;

    trait Job {
        #[suspend(impl_future)]
        async fn run(&self) {}
    }

    impl Job for u32 {
        async fn run(&self) {}
    }

    check!(1.run() => ());
}

mod stored_arguments {
    use unawait::{suspend, yield_now as pause};

    #[suspend]
    async fn run(count: u32) -> String {
        let line = format!("{count} rows");
        pause().await;
        line
    }

    check!(run(2) => "2 rows");
}

mod constant_after_await {
    use std::future::ready;
    use unawait::{suspend, yield_now as pause};

    #[suspend]
    async fn block() -> &'static u32 {
        ready({
            pause().await;
            &5
        })
        .await
    }

    check!(block() => &5);
}

mod unknown_box_emptied {
    use unawait::{suspend, yield_now as pause};

    fn load() -> Box<String> {
        Box::default()
    }

    #[suspend]
    async fn run() {
        let mut name: Box<String> = load();
        drop(*name);
        pause().await;
        *name = String::new();
    }

    check!(run() => ());
}

mod closure_empties_box {
    use unawait::suspend;

    #[suspend]
    async fn run(name: Box<String>) -> String {
        std::future::ready(&name).await;
        async move { *name }.await
    }

    check!(run(Box::new("a".into())) => "a");
}

mod stored_closure_consumes {
    use unawait::suspend;

    struct Job(String);

    impl Job {
        fn work(self) -> String {
            self.0
        }
    }

    fn launch(task: impl FnOnce() -> String) -> String {
        task()
    }

    #[suspend]
    async fn run(job: Job) -> String {
        std::future::ready(&job).await;
        let task = move || job.work();
        launch(task)
    }

    check!(run(Job("a".into())) => "a");
}

mod closure_between_arguments {
    use std::future::ready;
    use unawait::suspend;

    struct Log;

    impl Log {
        fn note(&self, text: &str, size: impl Fn(usize) -> usize, count: usize) -> usize {
            size(text.len()) + count
        }
    }

    #[suspend]
    async fn run(log: Log, mut extra: usize) -> usize {
        ready((&log, &extra)).await;
        log.note(&"ab".repeat(2), move |size: usize| size + extra, std::mem::take(&mut extra).to_string().len())
    }

    check!(run(Log, 3) => 8);
}

mod familiar_method {
    use unawait::{suspend, yield_now as pause};

    struct Token(String);

    impl Token {
        fn inspect(&self) {}
        fn contains(self, _: char) -> bool {
            true
        }
    }

    #[suspend]
    async fn run(token: Token) -> bool {
        token.inspect();
        pause().await;
        { token }.contains('a')
    }

    check!(run(Token("a".into())) => true);
}

mod macro_names_a_part {
    use unawait::suspend;

    macro_rules! send {
        ($text:expr) => {
            drop($text)
        };
    }

    #[suspend]
    async fn run(pair: (String, String)) -> String {
        let first = pair.0;
        send!(first);
        pair.1
    }

    check!(run(("a".into(), "b".into())) => "b");
}

mod macro_field_in_closure {
    use unawait::{suspend, yield_now as pause};

    macro_rules! length {
        ($text:expr) => {
            $text.len()
        };
    }

    #[suspend]
    async fn run(pair: (String, String)) -> Option<usize> {
        let total = Some("word").map(move |word: &str| word.len() + length!(pair.0));
        pause().await;
        total
    }

    check!(run(("a".into(), "b".into())) => Some(5));
}

mod macro_goes_on {
    use unawait::{suspend, yield_now as pause};

    macro_rules! remind {
        ($message:literal) => {
            eprintln!($message)
        };
    }

    #[suspend]
    async fn run(pair: (String, String), early: bool) -> String {
        std::future::ready(&pair).await;
        if early {
            drop(pair.0);
            remind!("log this");
        }
        pause().await;
        pair.1
    }

    check!(run(("a".into(), "b".into()), true) => "b");
}

mod late_deref {
    use std::{future::ready, sync::LazyLock};
    use unawait::suspend;

    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| vec!["a", "b"]);

    #[suspend]
    async fn run() -> (&'static str, &'static str) {
        let names = &*NAMES;
        let first = names[ready(0).await];
        let index = ready(1).await;
        (first, NAMES[index])
    }

    check!(run() => ("a", "b"));
}

mod own_iterator {
    use std::future::ready;
    use unawait::suspend;

    struct Store;
    struct Cursor;

    impl Store {
        fn iter(&self) -> Cursor {
            Cursor
        }
    }

    impl Cursor {
        fn count(&self) -> usize {
            3
        }
    }

    #[suspend]
    async fn run(store: Store) -> usize {
        let cursor = store.iter();
        ready(cursor.count()).await
    }

    check!(run(Store) => 3);
}

mod own_macro_awaits {
    use std::future::ready;
    use unawait::suspend;

    macro_rules! format {
        ($($text:tt)*) => { String::from("> ") + &std::format!($($text)*) };
    }

    #[suspend]
    async fn run() -> String {
        let number = ready(1).await;
        format!("{number}")
    }

    check!(run() => "> 1");
}

mod returned_closure {
    use unawait::suspend;

    #[suspend]
    async fn measure() -> impl Fn(&str) -> usize {
        let extra = std::future::ready(1).await;
        move |text: &str| text.len() + extra
    }

    check!(async { measure().await("ab") } => 3);
}

mod reborrow_beside_closure {
    use unawait::{suspend, yield_now};

    struct Page<'a> {
        text: &'a mut String,
    }

    #[suspend]
    async fn run<'a>(page: &'a mut Page<'_>) -> impl FnMut() -> usize + use<'a> {
        let page = std::convert::identity(page);
        page.text.push('x');
        yield_now().await;
        let text: &mut String = &mut *page.text;
        move || text.len()
    }

    check!(async { (run(&mut Page { text: &mut String::new() }).await)() } => 1);
}

mod redirected_place {
    use unawait::suspend;

    #[suspend]
    async fn run(mut rows: &Vec<u8>, other: &'static Vec<u8>) -> u8 {
        let old = rows;
        old[{ rows = other; std::future::ready(0).await }]
    }

    static OTHER: Vec<u8> = Vec::new();
    check!(run(&vec![7], &OTHER) => 7);
}

mod short_unit_struct {
    use unawait::suspend;

    struct G;
    impl Drop for G {
        fn drop(&mut self) {}
    }

    async fn hold(_guard: &G) {}

    #[suspend]
    async fn run() {
        let guard = G;
        hold(&guard).await;
    }

    check!(run() => ());
}

fn main() {
    borrowed_constant::check();
    both_sides_await::check();
    branch_types::check();
    closure_between_arguments::check();
    closure_empties_box::check();
    closure_in_chain::check();
    constant_after_await::check();
    continue_in_condition::check();
    dangling_variable::check();
    enum_with_destructor::check();
    expected_type::check();
    familiar_method::check();
    field_in_untyped_closure::check();
    field_refilled::check();
    guard_chooses_side::check();
    if_let_guard::check();
    ignored_parameter::check();
    item_name::check();
    late_deref::check();
    macro_borrows::check();
    macro_breaks_with_value::check();
    macro_changes_a_part::check();
    macro_declares_two::check();
    macro_field_in_closure::check();
    macro_goes_on::check();
    macro_in_closure::check();
    macro_is_a_place::check();
    macro_like_a_log::check();
    macro_names_a_part::check();
    macro_pattern::check();
    macro_shadows::check();
    other_edition::check();
    overridden_default::check();
    own_container::check();
    own_iterator::check();
    own_macro_awaits::check();
    own_variant::check();
    reborrow_beside_closure::check();
    returned_closure::check();
    redirected_place::check();
    short_unit_struct::check();
    static_constant::check();
    stored_closure_consumes::check();
    stored_arguments::check();
    unknown_box_emptied::check();
}
