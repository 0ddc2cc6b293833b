// A lesson's questions. Its file in site/questions has only code, and never an answer.
//
// | a block marked       | asks                                           | the answer comes from |
// | -------------------- | ---------------------------------------------- | --------------------- |
// | `rust labels`        | at which label each poll begins                | the transform         |
// | `rust crosses LABEL` | which variables the frame keeps there          | the transform         |
// | `rust cancel LABEL`  | what a cancel drops there                      | the transform         |
// | `rust output`        | what it prints; the next paragraph is the rule | a recorded run        |

import { fromMarkdown } from "mdast-util-from-markdown";

import { answer } from "../playground/module.js";
import { digest, read, relative } from "./repository.js";
import { pageOfRun } from "./runs.js";

/** @import { Question } from "../playground/quiz.js" */
/** @import { Origin, Runs } from "./runs.js" */

/** What a function may use without saying so. */
const PRELUDE = "use course::{shop::*, wait};\nuse unawait::*;\n";

export class Questions {
  /** @type {{ name: string, code: string, ask: string, label?: string, rule: string }[]} */
  #all = [];

  /**
   * @param {string} chapter
   * @param {Origin} origin
   * @param {Runs} runs
   */
  constructor(chapter, origin, runs) {
    this.origin = origin;
    this.runs = runs;
    const text = read(`site/questions/${chapter}.md`);
    const nodes = fromMarkdown(text).children;
    for (const [at, node] of nodes.entries()) {
      if (node.type !== "code") continue;
      const [ask, label] = node.meta?.split(" ") ?? [];
      const [name, code] = [`${chapter}_question_${this.#all.length + 1}`, `${node.value}\n`];
      const next = nodes[at + 1]?.type === "paragraph" ? nodes[at + 1].position : undefined;
      const rule = next ? text.slice(next.start.offset, next.end.offset) : "";
      if (ask === "output") runs.add(name, code, { ...origin, page: `${origin.page}#questions` });
      else runs.check(PRELUDE + code);
      this.#all.push({ name, code, ask, label, rule });
    }
  }

  /**
   * Call this once the runs are recorded. A question's key is what the reader's progress is kept under.
   * @param {WebAssembly.Instance} compiler
   */
  answered(compiler) {
    return this.#all.map(({ name, code, ask, label, rule }) => {
      const { question, problem } =
        ask === "output"
          ? { question: this.#output(name, code, rule), problem: undefined }
          : answer(compiler, { lesson: { code, topic: { ask, label } } });
      if (problem) throw new Error(`${name}: ${problem.message}`);
      return { ...question, key: digest(`${code}${ask}${label}`) };
    });
  }

  /**
   * @param {string} name
   * @param {string} code
   * @param {string} rule
   * @returns {Question}
   */
  #output(name, code, rule) {
    const lines = this.runs.printed.get(name)?.trimEnd().split("\n");
    if (!lines) throw new Error(`the program of ${name} has failed`);
    // What the source could print and the run has not is on offer too.
    const written = [...code.matchAll(/println!\("([^"{]+)"\)/g)].map((match) => match[1]);
    const options = [...new Set([...lines, ...written])].sort();
    // Their order is not to give the answer away.
    if (lines.toSorted().join() === lines.join()) options.push(...options.splice(0, 1));
    return {
      code,
      prompt: "What does this program print, line by line?",
      options: options.map((line) => `\`${line}\``),
      ordered: true,
      answer: lines.map((line) => options.indexOf(line)),
      reasons: [...lines.map(() => rule), `The run has ended by then. ${rule}`],
      trace: relative(this.origin.page, pageOfRun(name)),
    };
  }
}
