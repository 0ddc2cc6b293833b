//! What is said of cancellation.

use serde_json::json;

use crate::{Folder, Functions, MANIFEST, items, names, stdout_of};

fn explain(source: &str) -> Functions {
    Folder::with(&[("a.rs", source)]).explain("a.rs")
}

#[test]
fn each_await_lists_what_a_cancel_drops_in_order() {
    let functions = explain(
        "async fn f(out: &Sender, file: File, n: u32) {
            let rows: Vec<u32> = load();
            let (message, later) = (compose(), compose());
            out.send(message).await;
            let pending = out.send(later);
            pending.await;
        }",
    );
    let dropped = |at: usize| {
        let list = items(&functions.get("f")["points"][at]["dropped_on_cancel"]).iter();
        json!(
            list.map(|it| [&it["name"], &it["moved_into_awaited"]])
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(
        dropped(0),
        json!([
            ["message", true],
            ["later", false],
            ["rows", false],
            ["file", false]
        ])
    );
    assert_eq!(
        dropped(1),
        json!([["later", true], ["rows", false], ["file", false]])
    );
}

#[test]
fn what_a_macro_pins_is_dropped_in_its_turn() {
    let functions = explain(
        "async fn f() {
            let (first, timer) = (open(), sleep());
            tokio::pin!(timer);
            let last = open();
            timer.as_mut().await;
        }",
    );
    let dropped = names(&functions.get("f")["points"][0]["dropped_on_cancel"]);
    assert_eq!(dropped, ["last", "timer", "temporary", "first"]);
}

#[test]
#[ignore = "runs rustc"]
fn what_a_cancel_drops_is_what_a_run_drops() {
    let source = r#"
        struct Loud(&'static str);
        impl Drop for Loud { fn drop(&mut self) { println!("{}", self.0) } }
        async fn send(_: Loud) { std::future::pending::<()>().await }
        fn main() {
            let (a, b, c, count) = (Loud("a"), Loud("b"), Loud("c"), "".len());
            let mut future = Box::pin(async move {
                let (d, e, f) = (Loud("d"), Loud("e"), Loud("f"));
                send(e).await;
                println!("{}", count);
                let _all = (&b, &c, &a);
            });
            _ = future.as_mut().poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
        }"#;
    let folder = Folder::with(&[MANIFEST, ("src/main.rs", source)]);
    let printed = stdout_of(folder.command("cargo").arg("run"));
    let functions = folder.explain("--rustc");
    let point = &functions.get("main::{async block}")["points"][0];
    assert_eq!(
        names(&point["dropped_on_cancel"]),
        Vec::from_iter(printed.lines())
    );
}

const CALLEES: &str = "
async fn pair(rx: &mut Rx) -> (u8, u8) { let first = rx.recv().await; (first, rx.recv().await) }
async fn batch(rx: &mut Rx) -> Vec<u8> { let mut all = vec![]; while let Some(x) = rx.recv().await { all.push(x) } all }
async fn forward(rx: &mut Rx, tx: &Tx) { let item = rx.recv().await; tx.send(item).await }
async fn echo(socket: &mut Socket) { let mut buffer = [0; 9]; socket.read(&mut buffer).await; socket.write(&buffer).await }
async fn outer(rx: &mut Rx) { pair(rx).await; }
async fn header(socket: &mut Socket) -> u32 { socket.read_u32().await }
async fn single(rx: &mut Rx) -> u8 { ready().await; rx.recv().await }
async fn each(rx: &mut Rx) { while let Some(x) = rx.recv().await { show(x) } }
async fn locked(lock: &Lock) { let state = lock.read().await; save(&state).await }
async fn fresh(to: Address) { let mut socket = connect(to).await; let a = socket.recv().await; save(a).await }
struct Peer { socket: Socket, buffer: Bytes }
impl Peer {
    async fn frame(&mut self) -> Frame { loop { let n = self.socket.read_buf(&mut self.buffer).await; count(n).await } }
    async fn recv(&mut self) -> Frame { let head = self.frame().await; head + self.frame().await }
}";

fn racing(body: &str) -> Functions {
    explain(&format!(
        "async fn f(rx: &mut Rx, peer: &mut Peer) {{ {body} }} {CALLEES}"
    ))
}

fn in_loop(future: &str) -> Functions {
    racing(&format!(
        "loop {{ tokio::select! {{ x = {future} => {{}} _ = tick() => {{}} }} }}"
    ))
}

#[test]
fn a_race_in_a_loop_can_lose_what_was_received() {
    for (future, parts) in [
        ("pair(rx)", ["`pair`", "`first`"]),
        ("batch(rx)", ["`batch`", "`all`"]),
        ("forward(rx, tx)", ["`forward`", "`item`"]),
        ("echo(socket)", ["`echo`", "`buffer`"]),
        ("outer(rx)", ["`outer`, which awaits `pair`", "`first`"]),
        ("header(socket)", ["`header`", "`read_u32`"]),
        ("peer.recv()", ["`Peer::recv`", "`head`"]),
        (
            "async { let a = rx.recv().await; save(a).await }",
            ["async block", "`a`"],
        ),
    ] {
        in_loop(future).assert_note("f", "cancel", &parts);
    }
    racing("while go() { timeout(D, pair(rx)).await; }").assert_note(
        "f",
        "cancel",
        &["`timeout`", "`first`"],
    );
}

#[test]
fn a_long_way_to_the_loss_is_cut_short() {
    let call = |n| format!("async fn c{n}(rx: &mut Rx) {{ c{}(rx).await }}\n", n + 1);
    let chain: String = (0..50).map(call).collect();
    let functions = explain(&format!(
        "async fn f(rx: &mut Rx) {{ loop {{ timeout(D, c0(rx)).await; }} }}
         {chain} async fn c50(rx: &mut Rx) {{ let a = rx.recv().await; save(a).await }}"
    ));
    let parts = ["`c0`, which by way of 49 others awaits `c50`, which holds `a`"];
    functions.assert_note("f", "cancel", &parts);
}

#[test]
fn a_race_that_loses_nothing_gets_no_note() {
    let safe = [
        "single(rx)",
        "each(rx)",
        "locked(lock)",
        "fresh(to)",
        "peer.frame()",
        "rx.recv()",
    ];
    let bodies = [
        "select! { x = pair(rx) => {} _ = tick() => {} }",
        "loop { pair(rx).await; }",
        "let p = pair(rx); pin!(p); loop { select! { x = &mut p => break, _ = tick() => {} } }",
    ];
    for functions in safe.map(in_loop).into_iter().chain(bodies.map(racing)) {
        assert_eq!(json!(functions.notes("f", "cancel")), json!([]));
    }
}

#[test]
fn a_future_that_lost_and_is_left_standing() {
    for body in [
        "let mut work = Box::pin(run()); select! { _ = &mut work => {} _ = tick() => { other().await } }",
        "let work = run(); tokio::pin!(work); select! { _ = &mut work => {} _ = tick() => {} } other().await;",
        "let mut work = pin!(run()); select! { _ = work.as_mut() => {} _ = tick() => {} } drop(work); other().await;",
        "let mut work = pin!(run()); loop { select! { _ = &mut work => break, _ = tick() => other().await } }",
    ] {
        racing(body).assert_note("f", "cancel", &["`work`", "not polled"]);
    }
    for body in [
        "select! { _ = run() => {} _ = tick() => { other().await } }",
        "let work = run(); select! { _ = work => {} _ = tick() => {} } other().await;",
        "let mut work = pin!(run()); select! { _ = &mut work => other().await, _ = tick() => {} }",
        "let mut work = pin!(run()); select! { _ = &mut work => {} _ = tick() => return } other().await;",
        "let mut work = Box::pin(run()); select! { _ = &mut work => {} _ = tick() => {} } drop(work); other().await;",
        "{ let mut work = pin!(run()); select! { _ = &mut work => {} _ = tick() => {} } } other().await;",
        "let mut work = pin!(run()); select! { _ = &mut work => return, _ = tick() => {} } work.await; other().await;",
        "let mut work = pin!(run()); loop { select! { _ = &mut work => break, _ = tick() => {} } } other().await;",
        "let mut work = spawn(run()); select! { _ = &mut work => {} _ = tick() => {} } other().await;",
        "let mut limit = pin!(sleep(D)); select! { _ = &mut limit => {} _ = tick() => other().await }",
    ] {
        assert_eq!(
            json!(racing(body).notes("f", "cancel")),
            json!([]),
            "{body}"
        );
    }
}
