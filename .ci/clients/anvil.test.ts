// What Anvil has that this node lacks, its state files, and its flags.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import * as viem from "viem";
import { type Answer, anvil, extfield, extfieldBinary, foundry, type Json, post, scratch, type Server } from "./servers.js";
import { compile } from "./solidity.js";

const { abi, initcode } = compile(".ci/clients/project/src/Exercises.sol", "Exercises");
const stranger = viem.pad("0xbeef", { size: 20 });

/** The names in one row of the manual's list. */
function listed(kind: string): string[] {
  const row = readFileSync("docs/node.md", "utf8").split("\n").find((line) => line.startsWith(`| ${kind} not served |`))!;
  return [...row.matchAll(/`([^`]+)`/g)].map(([, name]) => name).sort();
}

/** Those that a node does not know. The parameters fit no method, so none runs. */
async function unknown(node: Server, methods: string[]): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (let start = 0; start < methods.length; start += 1_000) {
    const batch = methods.slice(start, start + 1_000).map((method) => ({ jsonrpc: "2.0", id: method, method, params: [[[]], [], [], [], [], []] }));
    for (const { id, error } of (await post(node.url, batch)) as (Answer & { id: string })[]) {
      if (error?.code === -32601 && /not found|not exist/.test(error.message)) found.set(id, error.message);
    }
  }
  return found;
}

test("the manual lists just the methods of Anvil's that are refused, each by its name", async () => {
  // The program's strings lie end to end, so any start of one may be a name. Anvil says which are.
  const prefix = /(?=((?:anvil|debug|erigon|eth|evm|hardhat|net|ots|personal|tenderly|trace|txpool|web3)_\w{3,45}))/g;
  const strings = [...readFileSync(foundry("anvil"), "latin1").matchAll(prefix)].map(([, text]) => text);
  const candidates = [...new Set(strings.flatMap((text) => [...text].map((_, end) => text.slice(0, end + 1))))];
  const notAnvils = await unknown(await anvil(), candidates);
  const methods = candidates.filter((name) => !notAnvils.has(name));
  assert.ok(methods.length > 150 && methods.includes("anvil_setBalance"), `${methods.length}`);
  const refused = await unknown(await extfield(), methods);
  assert.deepEqual([...refused.keys()].sort(), listed("Methods"));
  assert.ok([...refused].every(([name, message]) => message.includes(name)));
});

test("the manual lists just the flags of Anvil's that are refused, each by its name", () => {
  const help = execFileSync(foundry("anvil"), ["--help"], { encoding: "utf8" });
  const flags = [...help.matchAll(/^ {2}(?:-\w,| {3}) (--[\w-]+)/gm)].map(([, flag]) => flag);
  assert.ok(flags.length > 50);
  const isRefused = (flag: string): boolean =>
    spawnSync(extfieldBinary(), ["node", flag, "--no-such-flag"], { encoding: "utf8" }).stderr.includes(`unexpected argument '${flag}'`);
  assert.deepEqual(flags.filter(isRefused).sort(), listed("Flags"));
});

test("a state file goes from Anvil to this node and back, with its blocks and receipts", async () => {
  const file = `${scratch}/state.json`;
  const slot = (node: Server, to: string) => node.call("eth_call", { to, data: viem.encodeFunctionData({ abi, functionName: "slots", args: [1n] }) });
  const receipts: Json[] = [];
  let [to, packed] = ["", ""];
  for (const [turn, start] of [anvil, extfield, anvil, extfield].entries()) {
    const node = await start("--state", file, "--hardfork", "osaka", "--auto-impersonate");
    to ||= (await node.send({ data: initcode })).contractAddress;
    assert.equal(BigInt(await slot(node, to)), BigInt(turn));
    for (const { transactionHash, blockHash, logs } of receipts) {
      const loaded = await node.call("eth_getTransactionReceipt", transactionHash);
      assert.deepEqual([loaded.blockHash, loaded.logs], [blockHash, logs], `turn ${turn}`);
    }
    await node.call("anvil_setBalance", stranger, viem.toHex(10n ** 18n));
    receipts.push(await node.send({ from: stranger, to, data: viem.encodeFunctionData({ abi, functionName: "write", args: [1n, BigInt(turn + 1)] }) }));
    assert.equal(Number(receipts[turn].blockNumber), turn + 2);
    packed ||= await node.call("anvil_dumpState");
    await node.stop();
  }
  const node = await extfield();
  await node.call("anvil_loadState", packed);
  assert.equal(BigInt(await slot(node, to)), 1n);
  await assert.rejects(node.call("eth_getBalance", stranger, "0x1"), /4444 .*not available/);
});

test("everyday flags give the same chain as in Anvil", async () => {
  const genesis = `${scratch}/genesis.json`;
  const alloc = { [stranger.slice(2)]: { balance: "1000", nonce: "0x2", code: "0x00", storage: { [viem.pad("0x01")]: viem.pad("0x02") } } };
  writeFileSync(genesis, JSON.stringify({ config: { chainId: 77 }, timestamp: "0x100", gasLimit: "0x1c9c380", baseFeePerGas: "0x9", difficulty: "0x0", alloc }));
  const phrase = `${"abandon ".repeat(11)}about`;
  for (const flags of [
    ["-m", phrase, "-a", "3", "--balance", "5", "--derivation-path", "m/44'/60'/1'/0/", "--timestamp", "1000", "--number", "7", "--base-fee", "40", "--gas-limit", "9000000"],
    ["--init", genesis],
    ["--base-fee", "0", "--timestamp", "5", "--gas-limit", "30000000", "--chain-id", "9"],
  ]) {
    const observe = async (node: Server) => {
      const accounts = await node.call("eth_accounts");
      const { number, timestamp, gasLimit, baseFeePerGas } = await node.call("eth_getBlockByNumber", "latest", false);
      const funded = await node.call("eth_getBalance", accounts[2], "latest");
      const other = [await node.call("eth_getAccountInfo", stranger, "latest"), await node.call("eth_getStorageAt", stranger, "0x1", "latest")];
      // Anvil cannot sign for the chain id of a genesis file.
      const { effectiveGasPrice } = flags[0] === "--init" ? { effectiveGasPrice: 0 } : await node.send({ to: stranger });
      return [accounts, number, timestamp, gasLimit, baseFeePerGas, funded, other, effectiveGasPrice, await node.call("eth_chainId")];
    };
    assert.deepEqual(await observe(await extfield(...flags)), await observe(await anvil(...flags)));
  }
  const free = await extfield("--base-fee", "0", "--gas-price", "0");
  assert.equal((await free.send({ to: stranger })).effectiveGasPrice, "0x0");
  const large = await (await extfield("--disable-code-size-limit")).send({ data: "0x6175305ff3" });
  assert.equal(large.status, "0x1");
});
