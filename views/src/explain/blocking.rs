//! Finds well-known blocking calls by their names, and the calls that lead to them.

use std::iter::successors;

use super::calls::{Calls, Step};
use super::effects::{Deed, Effect, Effects};
use super::note::{Note, Topic};
use super::origins::Origin;
use super::subject::Subject;
use crate::source::{Call, Extent, MAX_STEPS, lists};

/// One note for each call in a body that blocks.
pub fn notes<'a>(calls: &Calls<'a>, blocking: &Effects<'a>, subject: &Subject) -> Vec<Note> {
    let note = |&step: &Step<'a>| {
        let effect = own(calls, step).or_else(|| blocking.behind(step, subject.block()).next())?;
        let Step { caller, call, .. } = effect.cause;
        let name = (call.path.clone()).unwrap_or_else(|| format!(".{}()", call.name));
        let (way, line) = (effect.way("calls"), effect.line_for(subject));
        let mut message = match effect.depth {
            0 => format!("`{name}` blocks the thread instead of suspending"),
            _ => format!("this calls {way}, which blocks the thread in `{name}` at {line}"),
        };
        for condition in &call.conditions {
            let text = caller.body.source.excerpt(Extent::of(condition));
            message += &format!(", where `cfg({text})` holds");
        }
        let help = "No other job runs on this thread meanwhile. \
                    Await an async version, or move the call to another thread.";
        Some(effect.note(Topic::Blocking, step.at(), message, help))
    };
    let steps = calls.steps[subject.index].iter();
    let steps = steps.filter(|_| !subject.body.function.context.dispatched);
    steps.filter_map(note).collect()
}

/// The effect of a step that blocks by itself.
pub fn own<'a>(calls: &Calls<'a>, step: Step<'a>) -> Option<Effect<'a>> {
    let blocks = match &step.call.path {
        // A call that is awaited gives a future, whatever its name.
        _ if step.wait.is_some() => false,
        _ if lists("block_on block_for", &step.call.name) => true,
        Some(path) => is_blocking_function(path),
        None => is_blocking_method(calls, step.caller, step.call),
    };
    let is_own = || {
        calls.names.called(step.caller, step.call).is_some()
            && !step.call.name.starts_with("block_")
    };
    (blocks && !is_own()).then(|| Effect::new(step, Deed::Blocks, Origin::default()))
}

/// The methods of `Path` that ask the file system: those that are its own, and those that others share.
const OF_PATH: &str = "canonicalize exists read_dir read_link symlink_metadata try_exists";
const SHARED: &str = "is_dir is_file is_symlink metadata";
const STREAMS: &str = "File TcpStream UnixStream";
const OF_STREAM: &str =
    "read_exact read_line read_to_end read_to_string sync_all sync_data write_all write_fmt";

fn is_blocking_function(path: &str) -> bool {
    match Vec::from_iter(path.split("::"))[..] {
        [.., "thread", "sleep" | "park" | "park_timeout" | "scope"]
        | [.., "ToSocketAddrs", "to_socket_addrs"]
        | ["std", "fs", "File", "open" | "create" | "create_new"]
        | ["std", "net", "TcpStream", "connect" | "connect_timeout"]
        | ["std", "os", "unix", "net", "UnixStream", "connect"]
        | ["dns_lookup", "lookup_host" | "lookup_addr" | "getaddrinfo"]
        | ["reqwest", "blocking", "get"] => true,
        ["std", "fs", name] | ["std", "os", _, "fs", name] => name.starts_with(char::is_lowercase),
        ["std", "path", "Path" | "PathBuf", name] => lists(OF_PATH, name) || lists(SHARED, name),
        _ => false,
    }
}

fn is_blocking_method(calls: &Calls, subject: &Subject, call: &Call) -> bool {
    let Some(receiver) = call.operands.first() else {
        return false;
    };
    // `None` if the type is not known.
    let is_type = |names| {
        calls
            .names
            .type_of(subject, receiver)
            .map(|ty| lists(names, &ty))
    };
    // A future cannot be unwrapped, so such a call is std's and not tokio's.
    let of_std = |names| call.is_unwrapped && is_type(names) == Some(true);
    let is_lone = call.operands.len() == 1;
    let by_type = match call.name.as_str() {
        // The same call on tokio's types gives a stream, which no `for` can take.
        "lines" => of_std(STREAMS),
        "recv_timeout" | "blocking_recv" | "blocking_send" | "blocking_lock" | "blocking_read"
        | "blocking_write" => true,
        "to_socket_addrs" => {
            is_lone && is_type("SocketAddr SocketAddrV4 SocketAddrV6") != Some(true)
        }
        name if lists(OF_PATH, name) => is_lone && is_type("Path PathBuf") != Some(false),
        name if lists(SHARED, name) => is_lone && is_type("Path PathBuf") == Some(true),
        "recv" | "join" => is_lone && call.is_unwrapped,
        "output" | "status" | "wait" | "wait_with_output" => of_std("Child Command"),
        "accept" | "recv_from" => of_std("TcpListener UdpSocket UnixListener"),
        "read" | "write" => !is_lone && of_std(STREAMS),
        name if lists(OF_STREAM, name) => of_std(STREAMS),
        _ => false,
    };
    // The function whose call begins a chain of methods, perhaps in an earlier `let`.
    let outline = &subject.outline;
    let earlier = |it: &&Call| outline.call(outline.resolved(it.receiver("")?));
    let first = successors(Some(call), earlier)
        .take(MAX_STEPS)
        .find_map(|it| it.path.as_deref());
    by_type
        || matches!(
            (first.unwrap_or_default(), call.name.as_str()),
            ("std::io::stdin", "read_line" | "read_to_string" | "lines")
                | (
                    "std::process::Command::new",
                    "output" | "wait" | "wait_with_output" | "status"
                )
                | (
                    "std::fs::OpenOptions::new" | "std::fs::File::options",
                    "open"
                )
                | ("std::thread::spawn", "join")
                | ("reqwest::blocking::Client::new", "send")
        )
}
