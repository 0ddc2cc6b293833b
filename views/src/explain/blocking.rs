//! Finds well-known blocking calls by their names, and the calls that lead to them.

use std::collections::{HashMap, HashSet, VecDeque};

use syn::Expr;

use super::calls::Calls;
use super::note::{Note, Topic, chain};
use super::sites::{Site, bare};
use super::subject::Subject;
use crate::facts::Place;
use crate::source::{Extent, lists};

/// The shortest way from each function to a blocking call.
pub struct Blocking<'a> {
    calls: &'a Calls<'a>,
    ways: HashMap<usize, Way>,
}

#[derive(Clone)]
enum Way {
    /// It makes the call of this name itself.
    Own(String, Extent),
    /// It calls the function at this position.
    Through(usize),
}

impl<'a> Blocking<'a> {
    /// Looks at all that the `selected` bodies call.
    pub fn new(calls: &'a Calls<'a>, selected: &[usize]) -> Self {
        let (mut waiting, mut seen) = (selected.to_vec(), HashSet::new());
        let (mut found, mut callers) = (VecDeque::new(), HashMap::<_, Vec<_>>::new());
        while let Some(index) = waiting.pop() {
            if !seen.insert(index) {
                continue;
            }
            let subject = &calls.subjects.all[index];
            for (at, way) in steps(calls, subject) {
                match way {
                    Way::Own(..) => found.push_back((subject, at, way)),
                    Way::Through(callee) => {
                        callers.entry(callee).or_default().push((subject, at, way));
                        waiting.push(callee);
                    }
                }
            }
        }
        let mut ways = HashMap::new();
        while let Some((subject, at, way)) = found.pop_front() {
            if !subject.body.source.allows("blocking", at.line()) {
                ways.entry(subject.index).or_insert(way);
                found.extend(callers.remove(&subject.index).into_iter().flatten());
            }
        }
        Blocking { calls, ways }
    }

    /// One note for each call in a body that blocks.
    pub fn notes(&self, subject: &Subject) -> Vec<Note> {
        let steps = steps(self.calls, subject).into_iter();
        steps
            .filter_map(|(at, way)| self.note(subject, at, way))
            .collect()
    }

    fn note(&self, subject: &Subject, at: Extent, mut way: Way) -> Option<Note> {
        let (mut holder, mut titles) = (subject, Vec::new());
        let (name, extent) = loop {
            match way {
                Way::Own(name, extent) => break (name, extent),
                Way::Through(callee) => {
                    (way, holder) = (
                        self.ways.get(&callee)?.clone(),
                        &self.calls.subjects.all[callee],
                    );
                    titles.push(holder.title());
                }
            }
        };
        let line = holder.line_for(subject, extent.line());
        let mut message = match titles.is_empty() {
            true => format!("`{name}` blocks the thread instead of suspending"),
            false => format!(
                "this calls {}, which blocks the thread in `{name}` at {line}",
                chain(&titles, "calls")
            ),
        };
        let site = self.calls.sites_in(holder, extent).next();
        for condition in site.iter().flat_map(|it| &it.conditions) {
            let text = holder.body.source.excerpt(Extent::of(condition));
            message += &format!(", where `cfg({text})` holds");
        }
        let help = "No other job runs on this thread meanwhile. \
                    Await an async version, or move the call to another thread.";
        let file = holder.body.file;
        Some(
            Note::new(Topic::Blocking, at, message, help)
                .caused_by(Place { file, extent }, titles.len()),
        )
    }
}

/// The body's blocking calls, and its calls of the project's functions.
fn steps(calls: &Calls, subject: &Subject) -> Vec<(Extent, Way)> {
    if subject.body.function.context.dispatched {
        return Vec::new();
    }
    // A call that is awaited gives a future, whatever its name.
    let sites = calls.sites(subject).iter().filter(|it| !it.is_awaited);
    let own = sites.filter_map(|site| {
        let callee = calls.called(subject, &site.call, false);
        let last = site.name.rsplit("::").next()?;
        let way = match (
            callee.filter(|_| !lists("block_on block_for", last)),
            &site.call,
        ) {
            (Some(callee), _) if callee.is_async() => return None,
            (Some(callee), _) => Way::Through(callee.index),
            (None, Expr::MethodCall(call)) => is_blocking_method(calls, subject, site, call)
                .then(|| Way::Own(format!(".{last}()"), site.at))?,
            (None, _) => {
                is_blocking_function(&site.name).then(|| Way::Own(site.name.clone(), site.at))?
            }
        };
        Some((site.at, way))
    });
    let awaited = calls
        .awaited(subject)
        .map(|(callee, wait, _)| (wait.at, Way::Through(callee.index)));
    own.chain(awaited).collect()
}

/// The methods of `Path` that ask the file system. Other types share only the last four names.
const OF_PATH: [&str; 10] = [
    "canonicalize",
    "exists",
    "read_dir",
    "read_link",
    "symlink_metadata",
    "try_exists",
    "is_dir",
    "is_file",
    "is_symlink",
    "metadata",
];

fn is_blocking_function(path: &str) -> bool {
    match Vec::from_iter(path.split("::"))[..] {
        [.., "thread", "sleep" | "park" | "park_timeout" | "scope"]
        | [.., "block_on" | "block_for" | "to_socket_addrs"]
        | ["std", "fs", "File", "open" | "create" | "create_new"]
        | ["std", "net", "TcpStream", "connect" | "connect_timeout"]
        | ["std", "os", "unix", "net", "UnixStream", "connect"]
        | ["dns_lookup", "lookup_host" | "lookup_addr" | "getaddrinfo"]
        | ["reqwest", "blocking", "get"] => true,
        ["std", "fs", name] | ["std", "os", _, "fs", name] => name.starts_with(char::is_lowercase),
        ["std", "path", "Path", name] => OF_PATH.contains(&name),
        _ => false,
    }
}

fn is_blocking_method(
    calls: &Calls,
    subject: &Subject,
    site: &Site,
    call: &syn::ExprMethodCall,
) -> bool {
    let ty = || calls.type_of(subject, &call.receiver);
    let is_type = |names| ty().is_some_and(|ty| lists(names, &ty));
    let is_lone = call.args.is_empty();
    match site.name.as_str() {
        "block_on" | "recv_timeout" | "blocking_recv" | "blocking_send" | "blocking_lock"
        | "blocking_read" | "blocking_write" | "to_socket_addrs" => true,
        name if OF_PATH.contains(&name) => {
            is_lone
                && ty().map_or(OF_PATH[..6].contains(&name), |ty| {
                    lists("Path PathBuf", &ty)
                })
        }
        // A future cannot be unwrapped, so these are std's and not tokio's.
        "recv" | "join" if site.is_unwrapped && is_lone => true,
        "output" | "status" | "wait" | "wait_with_output"
            if site.is_unwrapped && is_type("Child Command") =>
        {
            true
        }
        "read_exact" | "read_to_end" | "read_to_string" | "write_all" | "sync_all"
        | "sync_data"
            if site.is_unwrapped && is_type("File TcpStream UnixStream") =>
        {
            true
        }
        name => matches!(
            (chain_start(subject, &call.receiver).as_str(), name),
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
        ),
    }
}

/// The function whose call begins a chain of methods, perhaps in an earlier `let`.
fn chain_start(subject: &Subject, expression: &Expr) -> String {
    let start = |mut expression| loop {
        match bare(expression) {
            Expr::MethodCall(call) => expression = &call.receiver,
            other => break other,
        }
    };
    let (outline, first) = (&subject.outline, start(expression));
    let value = outline
        .variable(first)
        .and_then(|it| outline.bindings[it].value.as_ref());
    match value.map_or(first, start) {
        Expr::Call(call) => match &*call.func {
            Expr::Path(it) => subject.body.function.context.imports.resolve(&it.path),
            _ => String::new(),
        },
        _ => String::new(),
    }
}
