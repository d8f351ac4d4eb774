// Runs eipw on the draft, and fails on any finding that is not waived here.

import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const otherEip = /^unable to read file `eip-\d+\.md`/;
const waived = new Map([
  // A person must supply these.
  ["preamble-author", /must contain at least one GitHub username$/],
  ["preamble-req", /missing header\(s\): `eip`, `discussions-to`$/],
  // These read the files of other EIPs.
  ["markdown-link-status", otherEip],
  ["markdown-refs", otherEip],
  ["preamble-requires-status", otherEip],
]);

const eipw = createRequire(new URL("../.ci/", import.meta.url))("eipw-lint-js");
const findings = await eipw.lint([fileURLToPath(new URL("../EIP-draft.md", import.meta.url))]);
const open = findings.filter(({ id, title }) => !waived.get(id)?.test(title));
open.forEach((finding) => console.error(finding.formatted));
console.log(`eipw: ${open.length} findings, ${findings.length - open.length} waived`);
process.exitCode = open.length > 0 ? 1 : 0;
