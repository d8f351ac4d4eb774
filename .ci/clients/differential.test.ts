// One seeded script on this node and on Anvil. Every answer must agree, but for DIFFERENCES
// and the two places marked "Intended".

import assert from "node:assert/strict";
import { test } from "node:test";
import * as viem from "viem";
import { mnemonicToAccount } from "viem/accounts";
import { startAnvil, startExtfield } from "./servers.js";
import { compile } from "./solidity.js";

/** JSON of any shape. */
type Json = any;
type Answer = { result?: Json; error?: { code: number; message: string; data?: Json } };

const STEPS = 120;
const { abi, initcode } = compile(".ci/clients/project/src/Exercises.sol", "Exercises");
const accounts = [0, 1, 2, 3].map((addressIndex) => mnemonicToAccount(`${"test ".repeat(11)}junk`, { addressIndex }));
const contract = viem.getContractAddress({ from: accounts[0].address, nonce: 0n });
const from = accounts[0].address;
const fees = { maxFeePerGas: 10n ** 10n, maxPriorityFeePerGas: 10n ** 9n };

async function ask(url: string, method: string, ...params: Json[]): Promise<Answer> {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  return (await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body })).json() as Answer;
}

/** Block hashes depend on the wall clock and on genesis, and neither chain has blobs to price. */
const INCOMPARABLE = ["blockHash", "blockTimestamp", "blobGasPrice", "blobGasUsed"];

/** An answer without its wording, and without the fields that are bound to differ. */
function essence({ result, error }: Answer): Json {
  if (error) return { code: error.code, data: error.code === 3 ? error.data : undefined };
  return JSON.parse(JSON.stringify(result), (key, value) => (INCOMPARABLE.includes(key) ? undefined : value));
}

class Pair {
  constructor(
    readonly ours: string,
    readonly anvil: string,
  ) {}

  static async start(hardfork: string): Promise<Pair> {
    const flags = ["--hardfork", hardfork, "--gas-limit", "60000000"];
    const pair = new Pair(await startExtfield(...flags, "--precompiles", "none"), await startAnvil(...flags));
    await pair.send(await accounts[0].signTransaction({ chainId: 31337, nonce: 0, gas: 3_000_000n, data: initcode, ...fees }));
    return pair;
  }

  both(method: string, ...params: Json[]): Promise<Json[]> {
    return Promise.all([this.ours, this.anvil].map(async (url) => essence(await ask(url, method, ...params))));
  }

  async agree(method: string, ...params: Json[]): Promise<Json> {
    const [ours, anvil] = await this.both(method, ...params);
    assert.deepEqual(ours, anvil, `${method} ${JSON.stringify(params)}\n${JSON.stringify(ours)}\n${JSON.stringify(anvil)}`);
    return ours;
  }

  /** Mines a transaction on both, at the same base fee, and gives the receipt. */
  async send(raw: viem.Hex): Promise<Json> {
    await this.agree("anvil_setNextBlockBaseFeePerGas", "0x7");
    const hash = await this.agree("eth_sendRawTransaction", raw);
    while ((await ask(this.anvil, "eth_getTransactionReceipt", hash)).result === null);
    // Anvil serves the receipt a moment before it takes the transaction out of its pool.
    while (!(await ask(this.anvil, "eth_getTransactionByHash", hash)).result?.blockNumber);
    await this.agree("eth_getTransactionByHash", hash);
    return this.agree("eth_getTransactionReceipt", hash);
  }
}

function dice(seed: string): (sides: number) => number {
  let state = viem.keccak256(viem.toHex(seed));
  return (sides) => Number(BigInt((state = viem.keccak256(state))) % BigInt(sides));
}

for (const hardfork of ["cancun", "prague", "osaka"]) {
  test(`a seeded script gives the same gas, status, logs, output and state on ${hardfork}`, async () => {
    const [pair, roll] = [await Pair.start(hardfork), dice(hardfork)];
    const seen = new Set<string>();
    for (let step = 0; step < STEPS; step++) {
      const account = accounts[roll(3)];
      const functionName = ["write", "write", "nest", "fail", "recover", "spawn", "digest"][roll(7)];
      const call = viem.encodeFunctionData({ abi, functionName, args: [BigInt(roll(6)), BigInt(roll(3))] });
      // Long calldata brings in the floor.
      const data = viem.concat([call, `0x${"01".repeat(roll(4) === 0 ? 2_000 : 0)}`]);
      const value = functionName === "spawn" ? BigInt(roll(1_000)) : 0n;
      const request = { from: account.address, to: contract, data, value: viem.toHex(value) };
      await pair.agree("eth_call", request, "latest");
      // Intended: Anvil estimates a limit at which a caught call runs out of gas. Ours lets it finish.
      const [ours, anvil] = await pair.both("eth_estimateGas", request);
      if (functionName === "recover") assert.ok(Number(ours) >= Number(anvil));
      else assert.deepEqual(ours, anvil, JSON.stringify(request));

      const nonce = Number(await pair.agree("eth_getTransactionCount", account.address, "pending"));
      const gas = data === call && roll(6) === 0 ? 55_000n : 1_000_000n;
      const base = { chainId: 31337, nonce, gas, to: contract, data, value };
      const accessList = [{ address: contract, storageKeys: [viem.pad("0x01")] }];
      const kind = roll(hardfork === "cancun" ? 3 : 4);
      const delegate = { address: contract, chainId: 31337, nonce: roll(2) };
      const receipt = await pair.send(
        await account.signTransaction(
          kind === 0 ? { ...base, gasPrice: 10n ** 9n }
          : kind === 1 ? { ...base, gasPrice: 10n ** 9n, accessList }
          : kind === 2 ? { ...base, ...fees }
          : { ...base, ...fees, authorizationList: [await accounts[3].signAuthorization!(delegate)] },
        ),
      );
      seen.add(`type ${receipt.type}`).add(`status ${receipt.status}`);
      const traces = await pair.both("debug_traceTransaction", receipt.transactionHash, { tracer: "callTracer" });
      // Intended: the top frame's gas is the transaction's limit, as in go-ethereum. Anvil takes off the intrinsic gas.
      assert.deepEqual(traces[0], { ...traces[1], gas: viem.toHex(gas) });

      const past = viem.toHex(1 + roll(Number(receipt.blockNumber)));
      const slot = viem.keccak256(viem.concat([viem.toHex(roll(6), { size: 32 }), viem.pad("0x")]));
      await pair.agree("eth_getBalance", account.address, past);
      await pair.agree("eth_getStorageAt", contract, slot, past);
      await pair.agree("eth_getCode", accounts[3].address, past);
      await pair.agree("eth_getBlockReceipts", past);
    }
    assert.equal(seen.size, hardfork === "cancun" ? 5 : 6, "the script misses a type or a status");
    const logs = await pair.agree("eth_getLogs", { fromBlock: "0x0", topics: [null, [viem.pad("0x00"), viem.pad("0x03")]] });
    assert.ok(logs.length > 5);

    const roots = (await pair.both("eth_getBlockByNumber", "latest", false)).map((block) => [block.transactionsRoot, block.receiptsRoot, block.logsBloom, block.gasUsed]);
    assert.deepEqual(roots[0], roots[1]);
  });
}

const transfer = (fields: object): Promise<viem.Hex> =>
  accounts[0].signTransaction({ chainId: 31337, nonce: 1, gas: 21_000n, to: contract, ...fees, ...fields });

test("refusals have the same codes", async () => {
  const pair = await Pair.start("osaka");
  const stranger = viem.pad("0xbeef", { size: 20 });
  const refused: [string, ...Json[]][] = [
    ["eth_sendRawTransaction", await transfer({ nonce: 0 })],
    ["eth_sendRawTransaction", await transfer({ gas: 20_999n })],
    ["eth_sendRawTransaction", await transfer({ value: 10n ** 23n })],
    ["eth_sendRawTransaction", await transfer({ chainId: 1 })],
    ["eth_sendRawTransaction", await transfer({ maxFeePerGas: 1n, maxPriorityFeePerGas: 1n })],
    ["eth_sendRawTransaction", "0x02c0"],
    ["eth_sendTransaction", { from: stranger, to: from }],
    ["eth_call", { from: stranger, to: from, value: "0x1" }, "latest"],
    ["eth_getBalance", from, "0xffff"],
    ["eth_getBalance", "0x12", "latest"],
    ["eth_getFilterChanges", "0xdead"],
    ["eth_noSuchMethod"],
  ];
  const answers = await Promise.all(refused.map(([method, ...params]) => pair.both(method, ...params)));
  const codes = (side: number): string[] => answers.map((both, index) => `${index} ${refused[index][0]} ${both[side].code}`);
  assert.deepEqual(codes(0), codes(1));
  assert.ok(answers.every(([ours]) => ours.code));
  for (const method of ["eth_getTransactionReceipt", "eth_getTransactionByHash"]) {
    assert.equal(await pair.agree(method, viem.pad("0x01")), null);
  }
  assert.equal(await pair.agree("eth_getBlockByNumber", "0xffff", false), null);
});

/** The reason, the request, and the error codes of this node and of Anvil. No code is success. */
const DIFFERENCES: [string, [string, ...Json[]], number | undefined, number | undefined][] = [
  ["Anvil takes a gas limit below the calldata floor, and then drops the transaction",
    ["eth_sendRawTransaction", await transfer({ gas: 40_000n, data: `0x${"01".repeat(1_000)}` })], -32000, undefined],
  ["Anvil enforces Osaka's cap of 2^24 gas only when asked",
    ["eth_sendRawTransaction", await transfer({ gas: 2n ** 24n + 1n })], -32003, undefined],
  ["a halt is no internal error, which clients would retry",
    ["eth_call", { data: "0xfe" }, "latest"], -32000, -32603],
  ["an unknown transaction has no trace, where Anvil gives an empty one",
    ["debug_traceTransaction", viem.pad("0x01")], -32000, undefined],
];

for (const [reason, [method, ...params], ours, anvil] of DIFFERENCES) {
  test(`intended: ${reason}`, async () => {
    const answers = await (await Pair.start("osaka")).both(method, ...params);
    assert.deepEqual(answers.map((answer) => answer?.code), [ours, anvil]);
  });
}
