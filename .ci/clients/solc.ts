// solc-js behind the two commands that forge sends to a native solc.

import { readFileSync } from "node:fs";
import solc from "solc";

if (process.argv.includes("--version")) console.log(`solc\nVersion: ${solc.version()}`);
else console.log(solc.compile(readFileSync(0, "utf8")));
