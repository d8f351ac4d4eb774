// One seeded script on this node and on Anvil. Every answer must agree, but for DIFFERENCES
// and the places marked "Intended".

import assert from "node:assert/strict";
import { test } from "node:test";
import * as viem from "viem";
import { mnemonicToAccount } from "viem/accounts";
import { type Answer, ask, type Json, startAnvil, startExtfield } from "./servers.js";
import { compile } from "./solidity.js";

const STEPS = 120;
const { abi, initcode } = compile(".ci/clients/project/src/Exercises.sol", "Exercises");
const accounts = [0, 1, 2, 3].map((addressIndex) => mnemonicToAccount(`${"test ".repeat(11)}junk`, { addressIndex }));
const contract = viem.getContractAddress({ from: accounts[0].address, nonce: 0n });
const from = accounts[0].address;
const fees = { maxFeePerGas: 10n ** 10n, maxPriorityFeePerGas: 10n ** 9n };

/** Block hashes depend on the wall clock and on genesis, and Anvil prices blobs in a receipt that has none. */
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

      if (functionName !== "digest") await pair.agree("trace_transaction", receipt.transactionHash);
      await pair.agree("eth_getRawTransactionByHash", receipt.transactionHash);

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

test("signing, simulating, tracing a block and the pool give the same answers", async () => {
  const pair = await Pair.start("osaka");
  const call = (functionName: string, ...args: bigint[]) => ({ from, to: contract, data: viem.encodeFunctionData({ abi, functionName, args }) });
  await pair.agree("web3_sha3", "0x01");
  await pair.agree("eth_coinbase");
  const types = { EIP712Domain: [{ name: "chainId", type: "uint256" }], Note: [{ name: "texts", type: "string[]" }] };
  await pair.agree("eth_signTypedData_v4", from, { types, primaryType: "Note", domain: { chainId: 1 }, message: { texts: ["a"] } });
  const request = { ...call("write", 1n, 1n), maxFeePerGas: "0x77359400", maxPriorityFeePerGas: "0x1" };
  const [[signed, raw], filled] = [await pair.both("eth_signTransaction", request), await pair.both("eth_fillTransaction", request)];
  assert.deepEqual([signed.raw, filled[0].raw], [raw, filled[1].raw]);

  const blockStateCalls = [{ calls: [call("write", 1n, 5n), call("fail", 1n, 1n)] }, { calls: [call("nest", 2n, 1n), call("slots", 1n)] }];
  const outcome = ({ status, gasUsed, logs, returnData }: Json) => [status, gasUsed, logs.map((log: Json) => log.topics), status === "0x1" && returnData];
  const simulated = (await pair.both("eth_simulateV1", { blockStateCalls }, "latest")).map((blocks) => blocks.map((block: Json) => block.calls.map(outcome)));
  assert.deepEqual(simulated[0], simulated[1]);

  const { blockNumber, transactionHash } = await pair.send(await transfer({ gas: 200_000n, data: call("nest", 2n, 1n).data }));
  // Before any slot is cleared, as Anvil's tries keep zeros. Its trie of accounts lacks system contracts.
  const keys = [viem.keccak256(viem.pad("0x", { size: 64 })), viem.pad("0x01")];
  await pair.agree("eth_getStorageValues", { [contract]: keys }, "latest");
  await pair.agree("eth_getAccount", contract, "latest");
  const proofs = await pair.both("eth_getProof", contract, keys, "latest");
  assert.deepEqual(proofs[0], { ...proofs[1], accountProof: proofs[0].accountProof });
  await pair.agree("trace_block", blockNumber);
  await pair.agree("trace_filter", { fromBlock: "0x1", toBlock: blockNumber, fromAddress: [contract], after: 1, count: 1 });
  await pair.agree("debug_getRawTransaction", transactionHash);
  const frames = (await pair.both("debug_traceBlockByNumber", blockNumber, { tracer: "callTracer" })).map(([{ txHash, result }]) => [txHash, result.calls]);
  assert.deepEqual(frames[0], frames[1]);
  const step = ({ pc, op, gas, gasCost, depth, stack, memory }: Json) => [pc, op, gas, gasCost, depth, stack, memory?.length];
  const steps = await pair.both("debug_traceCall", { ...call("nest", 1n, 0n), gas: "0x40000" }, "latest", { enableMemory: true });
  assert.ok(steps[0].structLogs.length > 100);
  assert.deepEqual(steps[0].structLogs.map(step), steps[1].structLogs.map(step));

  await pair.agree("evm_setAutomine", false);
  for (const nonce of [2, 7]) await pair.agree("eth_sendRawTransaction", await transfer({ nonce }));
  await pair.agree("txpool_status");
  // Intended: senders have their checksum, as in go-ethereum.
  for (const method of ["txpool_content", "txpool_inspect"]) {
    const [ours, anvil] = (await pair.both(method)).map((pool) => [pool.pending, pool.queued].map((half) => Object.keys(Object.values(half)[0] as Json)));
    assert.deepEqual(ours, anvil);
  }
});

test("Anvil has no Amsterdam to compare with", async () => {
  await assert.rejects(startAnvil("--hardfork", "amsterdam"), /Amsterdam/);
});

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
