// solc-js behind the two commands that forge sends to a native solc.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const solc = createRequire(import.meta.url)(process.env.SOLC_PACKAGE ?? "solc");

if (process.argv.includes("--version")) console.log(`solc\nVersion: ${solc.version()}`);
else console.log(solc.compile(readFileSync(0, "utf8")));
