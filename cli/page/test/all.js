// Every test in one process, so that each browser starts once and each page is written once.
// For one file, run `node --test test/rounds.test.js`.

import { readdirSync } from "node:fs";

import { writeAhead } from "./browsers.js";

const names = readdirSync(new URL(".", import.meta.url)).filter((it) => it.endsWith(".test.js"));
for (const name of names) await import(`./${name}`);
await writeAhead();
