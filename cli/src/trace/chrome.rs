//! The Chrome trace format: a process for each run, a track for each thread, a slice for each turn.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use serde_json::{Value, json};

use super::format::{Event, Kind, Trace};

/// The trace as Perfetto reads it, one event a line.
pub fn render(trace: &Trace) -> Result<String> {
    let mut writer = Writer::default();
    trace.events.iter().for_each(|event| writer.add(event));
    let lines: Vec<_> = writer.events.iter().map(Value::to_string).collect();
    let about = json!({"program": trace.program, "version": trace.version});
    let events = lines.join(",\n");
    Ok(format!(
        "{{\"otherData\":{about},\"traceEvents\":[\n{events}\n]}}\n"
    ))
}

#[derive(Default)]
struct Writer<'trace> {
    events: Vec<Value>,
    /// By run, and the thread's name and number.
    tracks: BTreeMap<(u64, &'trace str, Option<u64>), Track>,
    /// By run and number.
    jobs: HashMap<(u64, Option<u64>), String>,
    /// The names of another executor's tasks.
    tasks: HashMap<u64, String>,
    /// Those of them whose turns were recorded.
    spawned: HashSet<u64>,
    frames: HashMap<u64, Frame<'trace>>,
    /// The time of each run's latest event.
    clocks: HashMap<u64, u64>,
}

struct Track {
    id: usize,
    /// The slices that have begun and not ended, outermost first.
    open: Vec<Slice>,
}

#[derive(Clone, Copy, PartialEq)]
enum Slice {
    Turn(Option<u64>),
    Task(u64),
    Frame(u64),
    Blocked,
}

struct Frame<'trace> {
    function: &'trace str,
    label: &'trace str,
    /// Its caller goes on when it returns.
    is_linked: bool,
}

impl<'trace> Writer<'trace> {
    fn add(&mut self, event: &'trace Event) {
        self.clocks.insert(event.run, event.time);
        self.note_frames(event);
        if !event.printed.is_empty() {
            self.mark(event, "output", &event.printed);
        }
        let key = (event.run, event.job);
        let task = event.task.and_then(|task| self.tasks.get(&task));
        let job = task.or(self.jobs.get(&key)).cloned().unwrap_or_default();
        let turn = event.task.map_or(Slice::Turn(event.job), Slice::Task);
        match &event.kind {
            Kind::Start { simulated } => {
                let clock = if *simulated { " (simulated)" } else { "" };
                let name = json!({"name": format!("run {}{clock}", event.run)});
                self.push(event, "M", "process_name", name);
            }
            Kind::Spawn { name, .. } if event.task.is_some() => {
                let name = format!("task {}", name.as_deref().unwrap_or_default());
                self.mark(event, "spawn", &name);
                self.spawned.extend(event.task);
                self.tasks.extend(event.task.map(|task| (task, name)));
            }
            Kind::Spawn { name, scope, .. } => {
                let kind = if *scope { "scope" } else { "job" };
                let (id, name) = (event.job.unwrap_or(0), name.as_deref().unwrap_or(""));
                let job = format!("{kind} {id} {name}").trim_end().to_owned();
                self.mark(event, "spawn", &job);
                self.jobs.insert(key, job);
            }
            Kind::Resume => self.begin(event, turn, &job),
            Kind::Suspend { .. } | Kind::Finish => self.end(event, turn),
            Kind::Call {
                frame,
                caller,
                linked,
                ..
            } => {
                // A caller that links its callee has returned `Suspended`.
                if let (Some(caller), true) = (caller, linked) {
                    self.end(event, Slice::Frame(*caller));
                }
                self.enter(event, *frame);
            }
            // The frame's slice goes on.
            Kind::Enter { reached, gave, .. } if *reached || gave.is_some() => {}
            Kind::Enter { frame, .. } => self.enter(event, *frame),
            Kind::Save { frame, .. } => self.leave(event, &[*frame]),
            Kind::Return { frame, .. } => match self.frames.get(frame) {
                Some(known) if known.is_linked => self.end(event, Slice::Frame(*frame)),
                _ => self.leave(event, &[*frame]),
            },
            Kind::Drop { frames, .. } => self.leave(event, frames),
            Kind::Block { .. } => self.begin(event, Slice::Blocked, "blocked"),
            Kind::Unblock => self.end(event, Slice::Blocked),
            Kind::Wake => self.mark(event, "wake", &job),
            Kind::Cancel => self.mark(event, "cancel", &job),
            Kind::Fail { message } => self.mark(event, "fail", &format!("{job}: {message}")),
            Kind::Stuck { message } => self.mark(event, "stuck", message),
            Kind::Cut => self.mark(event, "cut", "the trace is cut here"),
            Kind::End(ending) => {
                self.mark(event, "end", &ending.message);
                self.end_all();
            }
            Kind::TimerFire { timer } => self.mark(event, "timer", &format!("timer {timer} fired")),
            Kind::TimerSet { .. } | Kind::TimerCancel { .. } => {}
            Kind::ThreadStart | Kind::ThreadEnd => _ = self.track(event),
        }
    }

    fn note_frames(&mut self, event: &'trace Event) {
        if let Kind::Call {
            frame,
            function,
            linked,
            watched,
            ..
        } = &event.kind
        {
            let (label, is_linked) = ("", *linked);
            self.frames.insert(
                *frame,
                Frame {
                    function,
                    label,
                    is_linked,
                },
            );
            if let Some(task) = event.task {
                self.tasks.entry(task).or_insert_with(|| match watched {
                    Some(name) => format!("task {name}"),
                    None => format!("task {function} #{task}"),
                });
            }
        }
        if let Kind::Call { views, .. } | Kind::Enter { views, .. } | Kind::Save { views, .. } =
            &event.kind
        {
            for view in views {
                let frame = self.frames.entry(view.frame);
                frame.and_modify(|frame| frame.label = &view.label);
            }
        }
    }

    /// If a task's turns were not recorded, its slice begins with its first frame.
    fn enter(&mut self, event: &'trace Event, frame: u64) {
        if let Some(task) = event.task
            && !self.track(event).open.contains(&Slice::Task(task))
        {
            let name = self.tasks.get(&task).cloned();
            let name = name.unwrap_or_else(|| format!("task #{task}"));
            self.begin(event, Slice::Task(task), &name);
        }
        if let Some(Frame {
            function, label, ..
        }) = self.frames.get(&frame)
        {
            let name = format!("{function} from {label}");
            self.begin(event, Slice::Frame(frame), &name);
        }
    }

    /// Ends the slices of `frames`, and that of their task if no frame of it is left running.
    fn leave(&mut self, event: &'trace Event, frames: &[u64]) {
        (frames.iter()).for_each(|frame| self.end(event, Slice::Frame(*frame)));
        if let Some(&Slice::Task(task)) = self.track(event).open.last()
            && !self.spawned.contains(&task)
        {
            self.end(event, Slice::Task(task));
        }
    }

    fn begin(&mut self, event: &'trace Event, slice: Slice, name: &str) {
        self.track(event).open.push(slice);
        self.push(event, "B", name, json!({}));
    }

    /// Ends `slice` and those inside it, if it is open on this thread.
    fn end(&mut self, event: &'trace Event, slice: Slice) {
        let track = self.track(event);
        let at = track.open.iter().rposition(|open| *open == slice);
        let (id, ended) = (track.id, at.map_or(0, |at| track.open.drain(at..).len()));
        let end = json!({"ph": "E", "pid": event.run, "tid": id, "ts": event.time});
        self.events.extend(std::iter::repeat_n(end, ended));
    }

    fn end_all(&mut self) {
        for ((run, ..), track) in &mut self.tracks {
            let end = json!({"ph": "E", "pid": run, "tid": track.id, "ts": self.clocks[run]});
            self.events
                .extend(track.open.drain(..).map(|_| end.clone()));
        }
    }

    fn mark(&mut self, event: &'trace Event, name: &str, text: &str) {
        self.push(event, "i", name, json!({"text": text}));
    }

    fn push(&mut self, event: &'trace Event, phase: &str, name: &str, arguments: Value) {
        let (run, time, track) = (event.run, event.time, self.track(event).id);
        self.events.push(json!({
            "ph": phase, "name": name, "pid": run, "tid": track, "ts": time, "args": arguments
        }));
    }

    fn track(&mut self, event: &'trace Event) -> &mut Track {
        let id = self.tracks.len() + 1;
        let key = (event.run, event.thread.as_str(), event.namesake);
        self.tracks.entry(key).or_insert_with(|| {
            let name = match event.namesake {
                Some(number) => format!("{} #{number}", event.thread),
                None => event.thread.clone(),
            };
            self.events.push(json!({
                "ph": "M", "name": "thread_name", "pid": event.run, "tid": id,
                "args": {"name": name}
            }));
            let open = Vec::new();
            Track { id, open }
        })
    }
}
