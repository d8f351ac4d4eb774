// A Hardhat 2 project's own tests, against the node.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { extfield, scratch } from "./servers.js";

test("a Hardhat suite passes, and its console.log reaches the node's console", async () => {
  const node = await extfield("--anvil-compatible");
  const env = { ...process.env, HOME: scratch, CI: "true", NODE_URL: node.url };
  const run = promisify(execFile)("../node_modules/.bin/hardhat", ["test", "--network", "extfield"], { cwd: ".ci/hardhat", env });
  const { stdout } = await run.catch((failure) => assert.fail(failure.stdout + failure.stderr));
  assert.match(stdout, /\b8 passing/);
  assert.match(node.console, /^0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266 asks for 1000 wei$/m);
  assert.match(node.console, /^parts: 0$/m);
});
