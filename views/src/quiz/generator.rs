//! Makes up the functions of one exam sheet, and those for practice.
//!
//! Every sheet has the same four shapes, so that all are about as hard. Chance picks the names, the
//! order of the lines, and which variable each line reads, and so what crosses each await.

use oorandom::Rand32;

/// What the functions call. It is printed on every sheet.
pub const GIVEN: &str = "\
struct Timer;
impl Drop for Timer { fn drop(&mut self) { println!(\"stop\"); } }

async fn price(n: u32) -> u32 { n }
async fn stock(n: u32) -> u32 { n }
async fn weigh(n: u32) -> u32 { n }
async fn lookup(n: u32) -> String { n.to_string() }
async fn print(text: &str) { println!(\"{text}\"); }
async fn mail(text: String) { println!(\"{text}\"); }
";

/// The functions of one sheet, the easiest first. Each ends with a newline.
pub fn functions(dice: &mut Rand32) -> Vec<String> {
    let shapes: [(_, fn(&mut Body)); 4] = [
        ("numbers", numbers),
        ("text", text),
        ("timed", timed),
        ("rounds", rounds),
    ];
    let function = |(name, shape): (&str, fn(&mut Body))| {
        let mut body = Body::new(dice);
        let parameters = format!("{}: u32, {}: u32", body.numbers[0], body.numbers[1]);
        shape(&mut body);
        let result = body.result();
        body.line(&result);
        let lines = body.text;
        format!("#[suspend]\nasync fn {name}({parameters}) -> u32 {{\n{lines}}}\n")
    };
    shapes.into_iter().map(function).collect()
}

/// Only liveness decides.
fn numbers(body: &mut Body) {
    body.fetch();
    body.in_any_order(&[Body::compute, Body::fetch]);
    body.fetch();
}

/// A `String` is read, and then lent or given away.
fn text(body: &mut Body) {
    let (text, argument) = (body.fresh(&["label", "title", "note"]), body.number());
    body.line(&format!("let {text}: String = lookup({argument}).await;"));
    body.in_any_order(&[Body::compute, Body::fetch]);
    let last_use = body.pick(&["print(&_).await;", "mail(_).await;", "println!(\"{_}\");"]);
    body.line(&last_use.replace('_', text));
    // Whether a loan outlasts its await is a finer point than the lessons make.
    if !last_use.contains('&') {
        body.fetch();
    }
}

/// Two values have destructors. A block ends one, and `drop` may end the other.
fn timed(body: &mut Body) {
    const TIMERS: [&str; 4] = ["timer", "watch", "clock", "meter"];
    let (outer, inner) = (body.fresh(&TIMERS), body.fresh(&TIMERS));
    // The outer timer begins before one of the three awaits, and is dropped after one or never.
    let begin = body.dice.rand_range(0..3);
    let (end, block) = (body.dice.rand_range(begin..4), body.dice.rand_range(0..3));
    for step in 0..3 {
        if step == begin {
            body.line(&format!("let {outer} = Timer;"));
        }
        if step == block {
            body.block("{", |body| {
                body.line(&format!("let {inner} = Timer;"));
                body.wait();
            });
        } else {
            body.fetch();
        }
        if step == end {
            body.line(&format!("drop({outer});"));
        }
    }
}

/// What an earlier line of a loop reads is live at a later one.
fn rounds(body: &mut Body) {
    body.in_any_order(&[Body::compute, Body::fetch]);
    let (sum, limit) = (body.fresh(&["sum", "total", "score"]), body.number());
    body.line(&format!("let mut {sum}: u32 = 0;"));
    body.block(&format!("while {sum} < {limit} {{"), |body| {
        body.fetch();
        body.wait();
        let step = body.sum();
        body.line(&format!("{sum} += {step};"));
    });
    body.numbers.push(sum);
}

/// A function's body, as far as it is written.
struct Body<'a> {
    dice: &'a mut Rand32,
    text: String,
    depth: usize,
    /// The variables of type `u32` that are in scope.
    numbers: Vec<&'static str>,
    /// The numbers that some line reads.
    read: Vec<&'static str>,
    /// No name is used twice, so nothing is shadowed, and each await has a label of its own.
    taken: Vec<&'static str>,
}

const NUMBERS: [&str; 12] = [
    "age", "bonus", "count", "depth", "extra", "fee", "grams", "height", "id", "level", "rate",
    "size",
];
const SERVICES: [&str; 3] = ["price", "stock", "weigh"];

impl<'a> Body<'a> {
    fn new(dice: &'a mut Rand32) -> Self {
        let mut body = Body {
            dice,
            text: String::new(),
            depth: 1,
            numbers: Vec::new(),
            read: Vec::new(),
            taken: Vec::new(),
        };
        body.numbers = vec![body.fresh(&NUMBERS), body.fresh(&NUMBERS)];
        body
    }

    /// `let fee: u32 = price(id).await;`
    fn fetch(&mut self) {
        let call = self.call();
        self.declare(&call);
    }

    /// `price(id).await;`
    fn wait(&mut self) {
        let call = self.call();
        self.line(&format!("{call};"));
    }

    /// `let fee: u32 = id + age;`
    fn compute(&mut self) {
        let sum = self.sum();
        self.declare(&sum);
    }

    fn in_any_order(&mut self, steps: &[fn(&mut Self); 2]) {
        let first = self.dice.rand_range(0..2) as usize;
        steps[first](self);
        steps[1 - first](self);
    }

    fn block(&mut self, head: &str, inside: impl FnOnce(&mut Self)) {
        let in_scope = self.numbers.len();
        self.line(head);
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.line("}");
        self.numbers.truncate(in_scope);
    }

    fn declare(&mut self, value: &str) {
        let name = self.fresh(&NUMBERS);
        self.line(&format!("let {name}: u32 = {value};"));
        self.numbers.push(name);
    }

    fn call(&mut self) -> String {
        format!("{}({}).await", self.fresh(&SERVICES), self.number())
    }

    /// The newest number, plus an older one.
    fn sum(&mut self) -> String {
        let mut older = self.numbers.clone();
        let newest = older.pop().expect("there are two parameters");
        let other = self.pick(&older);
        self.read.extend([other, newest]);
        format!("{other} + {newest}")
    }

    /// One number by chance, plus all that no line has read yet.
    fn result(&mut self) -> String {
        let lucky = self.number();
        let mut terms = self.numbers.clone();
        terms.retain(|name| *name == lucky || !self.read.contains(name));
        terms.join(" + ")
    }

    /// A number for a line to read.
    fn number(&mut self) -> &'static str {
        let name = self.pick(&self.numbers.clone());
        self.read.push(name);
        name
    }

    fn fresh(&mut self, names: &[&'static str]) -> &'static str {
        let mut free = names.to_vec();
        free.retain(|name| !self.taken.contains(name));
        let name = self.pick(&free);
        self.taken.push(name);
        name
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.dice.rand_range(0..choices.len() as u32) as usize]
    }

    fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
    }
}
