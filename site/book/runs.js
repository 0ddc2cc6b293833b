// Records a trace of each program of the book and of examples/. The pages share one script.

import { execFile } from "node:child_process";
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

import { NAMES } from "./examples.js";
import { digest, escaped, read, relative, ROOT, write } from "./repository.js";

/** @typedef {{ title: string, page: string }} Origin where a trace links back to */

/** @param {string} name */
export function pageOfRun(name) {
  return `runs/${name}.html`;
}

export class Runs {
  /** @type {{ name: string, origin: Origin }[]} */
  #programs = [];
  /** @type {string[]} */
  #modules = [];
  #source = "";
  /**
   * What each program has printed, once it has run to a good end.
   * @type {Map<string, string>}
   */
  printed = new Map();

  /**
   * @param {string} command the path of `cargo-unawait`
   * @param {string} site where the pages go
   * @param {string} crate a folder in cargo's target directory. One binary there holds all of the
   *   book's programs, since to link each alone would take minutes.
   */
  constructor(command, site, crate) {
    this.command = command;
    this.site = site;
    this.crate = crate;
    rmSync(crate, { recursive: true, force: true });
  }

  /**
   * @param {string} name
   * @param {string} code a program, or the inside of its `main`
   * @param {Origin} origin
   */
  add(name, code, origin) {
    const whole = /\bfn main\b/.test(code) ? code : `fn main() {\n${code}}\n`;
    write(join(this.crate, `${name}.rs`), whole);
    this.#modules.push(
      `mod run_${name} { include!("${name}.rs"); pub fn run() { let _ = main(); } }`,
    );
    this.#programs.push({ name, origin });
    this.#source += code;
  }

  /**
   * Has rustc check code that is not run.
   * @param {string} code
   */
  check(code) {
    this.#modules.push(`mod check_${this.#modules.length} {\n${code}}`);
  }

  async record() {
    this.#writeCrate();
    const manifest = ["--manifest-path", join(this.crate, "Cargo.toml")];
    // The limits keep the site small, where a program makes a million calls.
    const pending = [
      ...this.#programs.map((it) => ({
        ...it,
        page: pageOfRun(it.name),
        target: [...manifest, "--timeout=120", "--max-events=1000", "--", it.name],
      })),
      ...NAMES.map((name) => ({
        name,
        origin: { title: "Runs", page: `examples/index.html#${name}` },
        page: `examples/${name}.html`,
        target: ["--max-events=10000", "--example", name],
      })),
    ];
    const work = async () => {
      for (let next; (next = pending.shift());) await this.#trace(next);
    };
    await Promise.all(Array.from({ length: availableParallelism() }, work));
  }

  #writeCrate() {
    const arms = this.#programs.map(({ name }) => `"${name}" => run_${name}::run(),`);
    const main = `fn main() { match &*std::env::args().nth(1).unwrap() { ${arms.join("\n")} _ => panic!() } }`;
    write(join(this.crate, "all.rs"), [...this.#modules, main].join("\n"));
    // `trace` adds to a program that names tokio, in a copy that it builds anew for each run. These
    // need nothing added, and it does not follow a computed name, so it builds them only once.
    write(join(this.crate, "main.rs"), '#![allow(unused)]\ninclude!(concat!("all", ".rs"));\n');
    // The manual's samples are doctests of the root package, so they may use what that does.
    const offered = read("Cargo.toml")
      .split("[dev-dependencies]\n")[1]
      .split("\n\n")[0]
      .split("\n");
    const used = offered.filter((line) =>
      this.#source.includes(`${line.split(" ")[0].replaceAll("-", "_")}::`),
    );
    write(
      join(this.crate, "Cargo.toml"),
      `package = { name = "programs", edition = "2024" }
bin = [{ name = "programs", path = "main.rs" }]
profile.dev = { debug = "line-tables-only", package.programs = { debug = false, incremental = false } }
workspace = {}

[dependencies]
course = { path = ${JSON.stringify(join(ROOT, "course"))} }
unawait = { path = ${JSON.stringify(join(ROOT, "runtime"))} }
${[...new Set([...used, 'tokio = { version = "1", features = ["macros"] }'])].join("\n")}
`,
    );
    copyFileSync(join(ROOT, "Cargo.lock"), join(this.crate, "Cargo.lock"));
  }

  /** @param {{ name: string, origin: Origin, page: string, target: string[] }} program */
  async #trace({ name, origin, page, target }) {
    const env = { ...process.env, CARGO_TARGET_DIR: dirname(this.crate) };
    const trace = (/** @type {string[]} */ ...words) =>
      promisify(execFile)(this.command, ["trace", ...words], { cwd: ROOT, env, maxBuffer: 1e8 });
    const [json, html] = [".json", ".html"].map((ending) => join(this.crate, name + ending));
    await trace("--output", json, ...target);
    /** @type {{ events: { printed?: string, success?: boolean }[] }} */
    const recorded = JSON.parse(readFileSync(json, "utf8"));
    const printed = recorded.events.map((event) => event.printed ?? "").join("");
    if (recorded.events.at(-1)?.success) this.printed.set(name, printed);
    write(json, JSON.stringify({ ...recorded, program: name }));
    await trace("--output", html, "--from", json);
    write(join(this.site, page), this.#forSite(readFileSync(html, "utf8"), page, origin));
  }

  /**
   * The command's page stands alone. On the site, its script and its style are files of their own.
   * @param {string} html
   * @param {string} page
   * @param {Origin} origin
   */
  #forSite(html, page, origin) {
    const shared = (/** @type {string} */ text, /** @type {string} */ ending) => {
      const file = `runs/${digest(text)}.${ending}`;
      write(join(this.site, file), text);
      const failure =
        "document.body.prepend('A file of this page could not be loaded. Reload it.')";
      return `"${relative(page, file)}" onerror="${failure}"`;
    };
    const back = `<a class="back" href="${relative(page, origin.page)}">← ${escaped(origin.title)}</a>`;
    // The trace itself holds no `<`, so none of these can match in it.
    return html
      .replace(
        /<script( type="module")?>([^]*?)<\/script>/,
        (_, type, text) => `<script${type ?? ""} src=${shared(text, "js")}></script>`,
      )
      .replace(
        /<style>([^]*?)<\/style>/,
        (_, text) =>
          `<link rel="icon" href="data:,"><link rel="stylesheet" href=${shared(text, "css")}>`,
      )
      .replace(/(script|style)-src /g, "$&'self' ")
      .replace("default-src 'none';", "$& img-src data:;")
      .replace("<header>", (header) => header + back);
  }
}
