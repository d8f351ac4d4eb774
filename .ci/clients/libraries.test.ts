// viem and ethers against the node, over HTTP and WebSocket.

import assert from "node:assert/strict";
import { EventEmitter, on } from "node:events";
import { test } from "node:test";
import * as ethers from "ethers";
import * as viem from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { foundry } from "viem/chains";
import { KEY, startExtfield } from "./servers.js";
import { compile } from "./solidity.js";

const { abi, initcode } = compile(".ci/clients/project/src/Squares.sol", "Squares");
const element = (constant: number): viem.Hex => viem.pad(viem.toHex(constant, { size: 4 }), { dir: "right" });
const NOT_CANONICAL = element(0x7f000001);
const timeout = 30_000;

function viemClient(transport: viem.Transport) {
  const account = privateKeyToAccount(KEY);
  return viem
    .createTestClient({ mode: "anvil", chain: foundry, account, transport, pollingInterval: 20, cacheTime: 0 })
    .extend(viem.publicActions)
    .extend(viem.walletActions);
}

test("viem deploys, reads, writes, filters and decodes errors", { timeout }, async () => {
  const client = viemClient(viem.http(await startExtfield(), { batch: true }));
  const deployed = await client.getTransactionReceipt({ hash: await client.deployContract({ abi, bytecode: initcode }) });
  const contract = { abi, address: deployed.contractAddress! };
  assert.equal(await client.readContract({ ...contract, functionName: "square", args: [element(3)] }), element(9));

  const filter = await client.createContractEventFilter({ ...contract, eventName: "Squared" });
  const receipt = await client.writeContractSync({ ...contract, functionName: "store", args: [element(4)] });
  assert.equal(receipt.status, "success");
  const expected = [{ sender: client.account.address, element: element(4), result: element(16) }];
  assert.deepEqual((await client.getFilterChanges({ filter })).map((log) => log.args), expected);
  assert.deepEqual((await client.getContractEvents({ ...contract, fromBlock: 0n })).map((log) => log.args), expected);
  assert.ok(await client.uninstallFilter({ filter }));

  const bad = { ...contract, functionName: "store", args: [NOT_CANONICAL] };
  await assert.rejects(client.simulateContract(bad), /Refused\(bytes32 element\)/);
  await assert.rejects(client.estimateContractGas(bad), /Refused\(bytes32 element\)/);
  await assert.rejects(client.sendTransaction({ to: contract.address, nonce: 0, gas: 50_000n }), /lower than the current nonce/);
  await assert.rejects(client.sendTransaction({ to: contract.address, gas: 20_000n }), /too low/);

  const authorization = await client.signAuthorization({ contractAddress: contract.address, executor: "self" });
  const delegated = { abi, address: client.account.address };
  await client.writeContract({ ...delegated, functionName: "store", args: [element(5)], authorizationList: [authorization] });
  assert.equal(await client.readContract({ ...delegated, functionName: "last" }), element(25));
  const signature = await client.signMessage({ account: client.account.address, message: "hello" });
  assert.equal(await viem.recoverMessageAddress({ message: "hello", signature }), client.account.address);
});

test("ethers deploys, sends, queries and decodes errors", { timeout }, async () => {
  const provider = new ethers.JsonRpcProvider(await startExtfield(), undefined, { cacheTimeout: -1 });
  for (const signer of [await provider.getSigner(1), new ethers.Wallet(KEY, provider)]) {
    const deployed = await new ethers.ContractFactory(JSON.stringify(abi), initcode, signer).deploy();
    const squares = (await deployed.waitForDeployment()) as ethers.Contract;
    assert.equal((await (await squares.store(element(6))).wait()).status, 1);
    assert.equal(await squares.last(), element(36));
    assert.equal((await squares.queryFilter(squares.filters.Squared(signer.address))).length, 1);
    await assert.rejects(squares.square(NOT_CANONICAL), (error: ethers.CallExceptionError) => error.revert?.name === "Refused");
    await assert.rejects(signer.sendTransaction({ to: signer.address, nonce: 0 }), { code: "NONCE_EXPIRED" });
    const value = ethers.parseEther("20000");
    await assert.rejects(signer.sendTransaction({ to: signer.address, value }), { code: "INSUFFICIENT_FUNDS" });
  }
  provider.destroy();
});

test("a WebSocket on the same port brings heads, logs, and the logs that a revert removes", { timeout }, async (context) => {
  const url = await startExtfield();
  const client = viemClient(viem.http(url));
  const { contractAddress } = await client.getTransactionReceipt({ hash: await client.deployContract({ abi, bytecode: initcode }) });
  const socket = viem.createPublicClient({ transport: viem.webSocket(url.replace("http", "ws"), { reconnect: false }) });
  context.after(async () => (await socket.transport.getRpcClient()).close());
  const feed = new EventEmitter();
  const [heads, logs] = [on(feed, "newHeads"), on(feed, "logs")];
  await socket.transport.subscribe({ params: ["newHeads"], onData: (data) => feed.emit("newHeads", data.result) });
  await socket.transport.subscribe({ params: ["logs", { address: contractAddress! }], onData: (data) => feed.emit("logs", data.result) });

  const id = await client.snapshot();
  await client.writeContract({ abi, address: contractAddress!, functionName: "store", args: [element(2)] });
  assert.equal((await heads.next()).value[0].hash, (await socket.getBlock()).hash);
  await client.revert({ id });
  for (const removed of [false, true]) {
    const [log] = (await logs.next()).value;
    assert.deepEqual([log.data, log.removed], [element(4), removed]);
  }
});

test("a WebSocket carries a reply of many pieces, and ends a subscription", { timeout }, async (context) => {
  const url = await startExtfield();
  const socket = viem.createPublicClient({ transport: viem.webSocket(url.replace("http", "ws"), { reconnect: false }) });
  context.after(async () => (await socket.transport.getRpcClient()).close());
  const loop = { data: "0x5b5f56", gas: "0x50000" };
  const request = socket.request as (request: { method: string; params: unknown[] }) => Promise<any>;
  const trace = await request({ method: "debug_traceCall", params: [loop] });
  assert.ok(JSON.stringify(trace).length > 4 << 20 && trace.failed);
  const id = await request({ method: "eth_subscribe", params: ["newHeads"] });
  for (const found of [true, false]) assert.equal(await request({ method: "eth_unsubscribe", params: [id] }), found);
});
