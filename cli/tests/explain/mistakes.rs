//! The mistakes that are found through calls, each beside right code that looks like it.

use crate::{Folder, items, text};

/// The messages of all notes of one kind on a file.
fn notes(source: &str, kind: &str) -> Vec<String> {
    let functions = Folder::with(&[("a.rs", source)]).explain("a.rs");
    let all = functions.0.iter().flat_map(|it| items(&it["notes"]));
    let those = all.filter(|it| it["kind"] == kind);
    those.map(|it| text(&it["message"]).to_owned()).collect()
}

/// Each body, put into `f`, must get one note with that part in it, or none if the part is empty.
#[track_caller]
fn check(kind: &str, parameters: &str, items: &str, cases: &[(&str, &str)]) {
    let is_wrong = |&(body, part): &(&str, &str)| {
        let found = notes(
            &format!("async fn f({parameters}) {{ {body} }}\n{items}"),
            kind,
        );
        let count = usize::from(!part.is_empty());
        let is_right = found.len() == count && found.iter().all(|it| it.contains(part));
        (!is_right).then(|| format!("{body}: {found:?}"))
    };
    assert_eq!(Vec::from_iter(cases.iter().filter_map(is_wrong)), [""; 0]);
}

#[test]
fn blocking_behind_calls() {
    let items = "use std::{fs, path::Path};
        fn load() { parse() } fn parse() { fs::read(P); parse() } fn pure() {}
        fn retry(work: impl Fn()) { work() } fn later(work: impl Fn()) { std::thread::spawn(move || work()); }
        async fn offload(work: impl Fn()) { if pool() { spawn_blocking(work).await } else { work() } }
        fn start() { tokio::spawn(async { pure() }); std::thread::spawn(|| load()); }
        struct Store; struct App { store: Arc<Mutex<Store>>, other: Other }
        impl Store { fn new() -> Self { Store } fn save(&self) { fs::write(P, B); } fn get(&self) { load() } }
        mod quiet { pub fn load() {} }
        struct Log(BufWriter<fs::File>); static STORE: LazyLock<Store> = LazyLock::new(Store::new);
        impl Log { fn add(&mut self) -> io::Result<()> { writeln!(self.0, \"x\") } }
        trait Sink { fn drain_all(&self); } impl Sink for Store { fn drain_all(&self) { load() } }";
    let cases = [
        (
            "load()",
            "calls `load`, which calls `parse`, which blocks the thread in `std::fs::read`",
        ),
        ("app.store.lock().unwrap().get()", "`Store::get`"),
        ("let store = Store::new(); store.save()", "`Store::save`"),
        ("STORE.get()", "`Store::get`"),
        ("state.get()", "`Store::get`"),
        ("<Store as Sink>::drain_all(S)", "`Store::drain_all`"),
        ("log.add()", "`.write_fmt()`"),
        ("let _ = handle.join();", "`.join()`"),
        ("warn!(size = %load(), \"x\")", "`load`"),
        (
            "let all: Vec<PathBuf> = list(); all.iter().any(|p| p.is_dir())",
            "`.is_dir()`",
        ),
        ("H.spawn_blocking(|| H.block_on(async { load() }))", ""),
        ("sink.drain_all()", "`Store::drain_all`"),
        ("all.iter().map(|p| fs::read(p)).count()", "`std::fs::read`"),
        ("all.iter().map(fs::read).count()", "`std::fs::read`"),
        ("let read = || fs::read(P); read()", "`std::fs::read`"),
        ("retry(|| load())", "`load`"),
        ("path.exists()", "`.exists()`"),
        ("path.join(N).is_dir()", "`.is_dir()`"),
        ("Path::new(N).metadata()", "`.metadata()`"),
        ("(H, 80).to_socket_addrs()?", "`.to_socket_addrs()`"),
        (
            "let mut c = std::process::Command::new(N); c.output()",
            "`.output()`",
        ),
        ("fs::OpenOptions::new().append(true).open(P)", "`.open()`"),
        ("#[cfg(slow)] fs::read(P)?;", "where `cfg(slow)` holds"),
        ("#[cfg(target_os = \"wasi\")] load();", ""),
        ("#[cfg(false)] load();", ""),
        (
            "let all: Vec<PathBuf> = list(); for p in &all { p.is_file(); }",
            "`.is_file()`",
        ),
        ("use std::thread::*; sleep(D)", "`std::thread::sleep`"),
        ("while let Ok(x) = RX.recv() {}", "`.recv()`"),
        ("offload(|| load()).await; H.to_socket_addrs(Private)", ""),
        ("pure(); quiet::load(); start()", ""),
        ("app.other.save(); unknown().get()", ""),
        (
            "later(|| load()); let read = || load(); spawn_blocking(read).await",
            "",
        ),
        ("spawn_blocking(load).await; block_in_place(|| load())", ""),
        ("spawn_blocking(|| H.block_on(async { load() })).await", ""),
        (
            "tokio::fs::metadata(P).await?.is_dir(); bucket().exists().await",
            "",
        ),
    ];
    check(
        "blocking",
        "app: &App, path: &Path, sink: &dyn Sink, log: &mut Log, State(state): State<Arc<Store>>",
        items,
        &cases,
    );
}

#[test]
fn two_structs_of_one_name_are_told_apart() {
    let pool = |client| {
        format!("struct Pool {{ client: {client} }} async fn f(p: Pool) {{ p.client.get() }}")
    };
    let slow = "struct Slow; impl Slow { fn get(&self) { std::thread::sleep(D) } }";
    let folder = Folder::with(&[("a.rs", &pool("Fast")), ("b.rs", &(pool("Slow") + slow))]);
    let functions = folder.explain(".").0;
    let counts = functions.iter().map(|it| items(&it["notes"]).len());
    assert_eq!(Vec::from_iter(counts), [0, 1]);
}

#[test]
fn one_cause_is_one_note_with_its_callers() {
    let source = "async fn top() { middle().await }\nasync fn middle() { pause() }
        async fn other() { pause() } fn pause() { std::thread::sleep(D) }";
    let folder = Folder::with(&[("a.rs", source)]);
    let functions = folder.explain("a.rs");
    assert_eq!(notes(source, "blocking").len(), 1);
    let callers = &functions.notes("middle", "blocking")[0]["callers"];
    assert_eq!(crate::names(callers), ["other", "top"]);
    (folder.explain("a.rs top")).assert_note("top", "blocking", &["`middle`", "`pause`"]);
}

#[test]
fn what_a_race_loses() {
    let items = "async fn frame(s: &mut S, limit: &Limit) { let n = s.read_u32().await; }
        async fn relay(rx: &mut Rx, tx: &Tx) { tx.send(rx.recv().await).await }
        async fn deliver(tx: &Tx, item: Item) { tx.send(item).await }
        async fn pop(queue: &Mutex<Queue>) { let job = queue.lock().unwrap().pop(); run(job).await }
        async fn peek(queue: &mut Queue) { ready().await; let job = queue.pop_front(); show(job) }
        async fn copy(queue: &Queue) { let mut own = queue.clone(); let job = own.pop(); run(job).await }
        async fn config(path: &Path) { let text = tokio::fs::read_to_string(path).await; save(text).await }
        async fn dial(pool: &Pool) { let mut s = pool.connect().await; s.write_all(B).await; frame(&mut s, L).await }
        async fn step(s: &mut S) { select! { _ = frame(s, L) => {} _ = tick() => {} } }
        async fn turn(s: &mut S) { step(s).await }";
    let race = |before, future| {
        format!("loop {{ {before}; select! {{ _ = {future} => {{}} _ = tick() => {{}} }} }}")
    };
    let cases = [
        (
            race("let m = rx.recv().await", "tx.send(m)"),
            "its message, `m`",
        ),
        (
            race("let m = rx.recv().await", "tx.send(Some(m))"),
            "`Some(m)`",
        ),
        (
            race("let m = rx.recv().await", "deliver(tx, m)"),
            "yet to send `item`",
        ),
        (race("", "tx.send(queue.pop())"), "`queue.pop()`"),
        (race("", "s.write_all(B)"), "written only a part"),
        (race("", "AsyncWriteExt::write_all(s, B)"), "only a part"),
        (
            "let mut m = first(); loop { select! { _ = tx.send(m) => {} _ = tick() => {} } m = rx.recv().await }".into(),
            "its message, `m`",
        ),
        (race("", "relay(rx, tx)"), "holds `rx.recv().await`"),
        (race("", "pop(queue)"), "holds `job`"),
        (
            "for m in all { select! { _ = tx.send(m) => {} _ = tick() => {} } }".into(),
            "`m`",
        ),
        ("loop { turn(s).await }".into(), "`f` repeats in a loop"),
        (
            "loop { if timeout(D, frame(s, limit)).await.is_err() { warn() } }".into(),
            "`frame`",
        ),
        (race("let m = rx.recv().await", "tx.send(m.clone())"), ""),
        (race("let m = Ping::new()", "tx.send(m)"), ""),
        (race("let mut m = rx.recv().await; m = Ping", "tx.send(m)"), ""),
        (race("let mut m = rx.recv().await; m = m.encode()", "tx.send(m)"), "its message, `m`"),
        (
            "loop { select! { #[cfg(all())] _ = frame(s, limit) => {} _ = tick() => {} } }".into(),
            "`frame`",
        ),
        (
            "while !done { select! { _ = frame(s, limit) => {} _ = tick() => done = true } }".into(),
            "",
        ),
        (
            "loop { select! { _ = frame(s, limit) => {} x = tick() => if x { break } else { exit(1) } } }".into(),
            "",
        ),
        (
            "while let Some(_) = select! { x = frame(s, limit) => Some(x), _ = tick() => None } {}".into(),
            "",
        ),
        (
            "loop { if let Some(_) = select! { x = frame(s, limit) => Some(x), _ = tick() => None } {} }".into(),
            "`frame`",
        ),
        ("for i in 0..3 { timeout(D, s[i].write_all(B)).await; }".into(), ""),
        (race("", "s.send(&B)"), ""),
        (race("", "s.write_all_buf(b)"), ""),
        (race("", "s.read_u8()"), ""),
        (race("", "peek(queue)"), ""),
        (race("", "copy(queue)"), ""),
        (race("", "config(path)"), ""),
        (race("", "dial(pool)"), ""),
        (
            race("let mut new = connect(A).await?", "frame(&mut new, limit)"),
            "",
        ),
        (race("*s = connect(A).await?", "frame(s, limit)"), ""),
        (
            "loop { let mut new = connect(A).await?; turn(&mut new).await }".into(),
            "",
        ),
        (
            "loop { select! { _ = frame(s, limit) => {} _ = stop.recv() => break } }".into(),
            "",
        ),
        (
            "loop { let r = timeout(D, frame(s, limit)).await; if r.is_err() { break } }".into(),
            "",
        ),
        ("loop { timeout(D, frame(s, limit)).await?; }".into(), ""),
        (
            "loop { match timeout(D, frame(s, limit)).await { Ok(_) => {} Err(_) => return } }"
                .into(),
            "",
        ),
        (
            "while let Ok(_) = timeout(D, frame(s, limit)).await {}".into(),
            "",
        ),
    ];
    let cases = Vec::from_iter(cases.iter().map(|(body, part)| (body.as_str(), *part)));
    check(
        "cancel",
        "s: &mut S, rx: &mut Rx, tx: &Tx, queue: &Q, limit: &Limit",
        items,
        &cases,
    );
}

#[test]
fn a_lock_that_is_taken_twice() {
    let items = "struct App { a: Mutex<u8>, b: Mutex<u8> }
        impl App { fn state(&self) -> MutexGuard<u8> { self.b.lock().unwrap() } }
        impl App { async fn size(&self) -> u8 { self.count().await } async fn count(&self) -> u8 { *self.a.lock().await } }";
    let again = "takes the lock again";
    let cases = [
        ("let g = m.lock().await; let h = m.lock().await;", again),
        ("let g = m.lock().unwrap(); *m.lock().unwrap() = 1;", again),
        (
            "let g = m.read().await; if g.old { m.write().await.renew() }",
            again,
        ),
        (
            "if let Some(x) = m.lock().await.pop() { m.lock().await.push(x) }",
            again,
        ),
        (
            "match m.read().await.get(K) { None => m.write().await.add(), _ => {} }",
            again,
        ),
        (
            "let g = app.a.lock().await; app.size().await;",
            "`app.size()`",
        ),
        (
            "let n = m.clone(); let g = m.lock().await; n.lock().await;",
            again,
        ),
        ("let g = &mut *m.lock().await; m.lock().await;", again),
        ("let g = app.state(); app.state();", again),
        ("let g = app.state(); pause().await;", "held across"),
        ("let n = *app.state(); app.state(); pause().await;", ""),
        (
            "let g = m.lock_owned().await; spawn(async move { g.work() }); m.lock().await;",
            "",
        ),
        ("let g = app.b.lock().await; app.size().await;", ""),
        ("let g = m.read().await; let h = m.read().await;", ""),
        ("let g = m.lock().await; drop(g); m.lock().await;", ""),
        ("{ let g = m.lock().await; } m.lock().await;", ""),
        (
            "let n = *m.lock().await; let _ = m.lock().await; m.lock().await;",
            "",
        ),
        (
            "if m.lock().await.is_empty() { m.lock().await.push(1) }",
            "",
        ),
        (
            "let g = m.lock().await; spawn(async { m.lock().await });",
            "",
        ),
        (
            "let g = m.lock().await; let m = other(); m.lock().await;",
            "",
        ),
        (
            "let out = std::io::stdout(); let a = out.lock(); let b = out.lock();",
            "",
        ),
    ];
    check("guard", "m: &M, app: &App", items, &cases);
}

#[test]
fn what_only_looks_like_a_guard_across_an_await() {
    let items = "use tokio::sync::Mutex; macro_rules! nap { () => { rest!() } }
        macro_rules! rest { () => { pause().await } } macro_rules! wait_count { () => { 1 } }";
    let cases = [
        ("let g = M.lock()?; nap!();", "lock guard"),
        ("let g = M.lock()?; other!(pause().await);", "lock guard"),
        (
            "let g = M.lock()?; select! { _ = pause() => {} }",
            "lock guard",
        ),
        ("let g = cell.borrow(); pause().await;", "`RefCell` guard"),
        (
            "let g = M.lock()?; dbg!(*g); ensure!(*g > 0); counter!(N; 1); wait_count!();",
            "",
        ),
        ("let g = m.lock().await; pause().await;", ""),
        ("let g = m.try_lock()?; pause().await;", ""),
        (
            "let g: tokio::sync::MutexGuard<u8> = take(); pause().await;",
            "",
        ),
        ("let turn = m.lock(); pause().await; turn.await;", ""),
        (
            "select! { g = m.lock() => { pause().await; g.show() } }",
            "",
        ),
        ("let c = config.borrow(); pause().await; c.show();", ""),
    ];
    let parameters = "m: &Mutex<u8>, cell: &RefCell<u8>, config: impl Borrow<Config>";
    check("guard", parameters, items, &cases);
}
