// cast and forge against the node, as docs/chain.md describes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";
import { type Address, concat, encodeAbiParameters, type Hex, pad, parseAbiParameters, toHex } from "viem";
import { extfieldBinary, foundry, KEY, startExtfield } from "./servers.js";

const url = await startExtfield("--stand-ins");
const project = mkdtempSync(`${tmpdir()}/extfield-forge-`);
after(() => rmSync(project, { recursive: true }));
cpSync(".ci/clients/project", project, { recursive: true });
writeFileSync(`${project}/test/StandIn.sol`, execFileSync(extfieldBinary(), ["node", "--print-stand-ins"]));
const launcher = `#!/bin/sh\nexec node "${process.cwd()}/.ci/clients/build/solc.js" "$@"\n`;
writeFileSync(`${project}/solc`, launcher, { mode: 0o755 });

function run(tool: "cast" | "forge", args: string[], env: Record<string, string> = {}): string {
  env = { ...process.env, HOME: project, FOUNDRY_SOLC: `${project}/solc`, ...env };
  try {
    return execFileSync(foundry(tool), args, { cwd: project, env, encoding: "utf8", stdio: "pipe" }).trim();
  } catch (failure) {
    const { stdout, stderr } = failure as { stdout: string; stderr: string };
    throw new Error(`${tool} ${args.join(" ")}\n${stdout}${stderr}`);
  }
}

const cast = (...args: string[]): string => run("cast", args, { ETH_RPC_URL: url });
const element = (constant: number): Hex => pad(toHex(constant, { size: 4 }), { dir: "right" });
const signed = ["--private-key", KEY];
const broadcast = ["--rpc-url", url, "--broadcast", ...signed];
const SQUARE = pad("0x0502", { size: 20 });

test("cast calls a precompile, and hears why one fails", () => {
  assert.equal(cast("call", SQUARE, "--data", element(3)), element(9));
  assert.throws(() => cast("call", SQUARE, "--data", "0x01"), /precompile failed: .*length/);
  assert.equal(cast("chain-id"), "31337");
});

test("forge creates a contract, cast drives it, and a fork test sees the result", () => {
  const squares = JSON.parse(run("forge", ["create", "Squares", "--json", ...broadcast])).deployedTo;
  const store = [squares, "store(bytes32)", element(7)];
  const estimate = Number(cast("estimate", ...store));
  const receipt = JSON.parse(cast("send", ...store, "--json", ...signed));
  assert.equal(receipt.status, "0x1");
  assert.equal(Number(receipt.gasUsed), estimate);
  assert.equal(cast("storage", squares, "0"), element(49));
  assert.equal(cast("storage", squares, "0", "--block", `${receipt.blockNumber - 1}`), element(0));
  assert.equal(JSON.parse(cast("logs", "--from-block", "0", "--address", squares, "--json")).length, 1);

  const forked = run("forge", ["test", "--match-contract", "Forked", "--fork-url", url], { SQUARES: squares });
  assert.match(forked, /1 passed; 0 failed/);
  // The replay runs the stand-in, for which the sent gas limit must leave room.
  const roomy = JSON.parse(cast("send", ...store, "--gas-limit", "500000", "--json", ...signed));
  const replay = cast("run", roomy.transactionHash);
  assert.match(replay, /Transaction successfully executed/);
});

test("forge broadcasts a script", () => {
  run("forge", ["script", "script/Deploy.s.sol", ...broadcast]);
  const record = JSON.parse(readFileSync(`${project}/broadcast/Deploy.s.sol/31337/run-latest.json`, "utf8"));
  assert.deepEqual(record.receipts.map((receipt: { status: Hex }) => receipt.status), Array(4).fill("0x1"));
  assert.equal(cast("call", record.transactions[2].contractAddress, "last()"), element(25));
});

test("without simulation, a script's gas limits are the node's estimates", async () => {
  const fresh = ["--rpc-url", await startExtfield("--stand-ins"), "--broadcast", ...signed];
  run("forge", ["script", "script/Deploy.s.sol", "--skip-simulation", "--gas-estimate-multiplier", "100", ...fresh]);
  const record = JSON.parse(readFileSync(`${project}/broadcast/Deploy.s.sol/31337/run-latest.json`, "utf8"));
  const { transactionHash, gasUsed } = record.receipts[1];
  assert.equal(Number(run("cast", ["tx", transactionHash, "gas", ...fresh.slice(0, 2)])), Number(gasUsed));
});

test("etched stand-ins answer as the node does, for every operation and flag", async () => {
  const listed: { address: Address; name: string; fieldId: number; flags: number }[] = JSON.parse(
    cast("rpc", "extfield_precompiles"),
  );
  const calls: [Address[], Hex[], Hex[]] = [[], [], []];
  for (const { address, name, fieldId, flags } of listed) {
    // Zeros are valid in every encoding, and each header or fixed operation takes one of these lengths.
    const header = concat([toHex(fieldId, { size: 2 }), "0x0001", toHex(flags, { size: 4 })]);
    const bodies = [32, 64, 96, 36, 4 * (fieldId & 0xff), 16, 48].map((size) => pad("0x00000003", { size, dir: "right" }));
    const before = calls[0].length;
    for (const input of bodies.map((body) => (name.startsWith("EXTFIELD") ? concat([header, body]) : body))) {
      const request = { jsonrpc: "2.0", id: 1, method: "eth_call", params: [{ to: address, input }] };
      const headers = { "content-type": "application/json" };
      const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(request) });
      const { result } = (await response.json()) as { result?: Hex };
      if (result === undefined) continue;
      [address, input, result].forEach((value, column) => calls[column].push(value));
      break;
    }
    assert.equal(calls[0].length, before + 1, `no valid input for ${name}`);
  }
  const CALLS = encodeAbiParameters(parseAbiParameters("address[], bytes[], bytes[]"), calls);
  writeFileSync(`${project}/.env`, `CALLS=${CALLS}\n`);
  assert.match(run("forge", ["test", "--match-contract", "Etched"]), /2 passed; 0 failed/);
});
