// Offers the reader's text as a file, with the command that traces it.

import { element } from "./controls.js";

/** @param {string} code */
export function offerRun(code) {
  const link = element("download", HTMLAnchorElement);
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([code], { type: "text/x-rust" }));
  // A lesson's program needs the course's crate around it.
  const isOfCourse = /\bcourse::/.test(code);
  element("into-course", HTMLElement).hidden = !isOfCourse;
  element("needs-main", HTMLElement).hidden = /\bfn\s+main\b/.test(code);
  element("command", HTMLElement).textContent = isOfCourse
    ? "cargo unawait trace --manifest-path course/Cargo.toml --example program"
    : "cargo unawait trace program.rs";
}
