// The stand-ins, on a chain with no precompiles, against the vectors of every operation.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { type Address, createTestClient, type Hex, http, publicActions, rpcSchema } from "viem";
import { extfieldBinary, startExtfield } from "./servers.js";

type Listing = [{ Method: "extfield_precompiles"; Parameters: []; ReturnType: { name: string; address: Address }[] }];

async function start(...args: string[]) {
  const transport = http(await startExtfield(...args), { timeout: 60_000 });
  return createTestClient({ mode: "anvil", transport, rpcSchema: rpcSchema<Listing>() }).extend(publicActions);
}

test("the stand-ins give each vector's output, and revert on each failing vector", async (t) => {
  const folder = mkdtempSync(`${tmpdir()}/vectors-`);
  t.after(() => rmSync(folder, { recursive: true }));
  execFileSync(extfieldBinary(), ["vectors", "write", "--precompiles", "all", "--out", folder]);
  const source = await start("--precompiles", "all", "--stand-ins");
  const stock = await start("--precompiles", "none", "--gas-limit", "2000000000");
  const listed = await source.request({ method: "extfield_precompiles", params: [] });
  // The worst-case vectors are for timing, and are far too large for Solidity.
  const files = readdirSync(folder).filter((file) => file.endsWith(".json") && !file.startsWith("worst-"));
  assert.ok(files.length > 0);
  for (const file of files) {
    const to = listed.find(({ name }) => file.replace("fail-", "") === `${name.toLowerCase()}.json`)?.address;
    assert.ok(to, `no precompile for ${file}`);
    await stock.setCode({ address: to, bytecode: (await source.getCode({ address: to })) as Hex });
    const vectors: { Name: string; Input: string; Expected?: string }[] = JSON.parse(readFileSync(`${folder}/${file}`, "utf8"));
    for (const { Name, Input, Expected } of vectors) {
      const call: Promise<Hex> = stock.call({ to, data: `0x${Input}` }).then(({ data }) => data ?? "0x");
      if (Expected === undefined) await assert.rejects(call, /revert/, Name);
      else assert.equal(await call, `0x${Expected}`, Name);
    }
  }
});
