// Every action of viem's test client, in both of its modes.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as viem from "viem";
import { privateKeyToAddress } from "viem/accounts";
import { extfield, KEY } from "./servers.js";
import { compile } from "./solidity.js";

const { abi, initcode } = compile(".ci/clients/project/src/Token.sol", "Token");
const [account, address] = [privateKeyToAddress(KEY), viem.getAddress(viem.pad("0xbeef", { size: 20 }))];

for (const mode of ["anvil", "hardhat"] as const) {
  test(`every action has its effect in ${mode} mode`, async () => {
    const [node, upstream] = [await extfield(), await extfield()];
    const transport = viem.http(node.url, { retryCount: 0 });
    const reader = viem.createPublicClient({ transport, cacheTime: 0 });
    const wallet = viem.createWalletClient({ transport });
    const untried = new Set(Object.keys(viem.testActions({ mode })(reader)));
    const client = new Proxy(viem.createTestClient({ mode, transport }), {
      get: (actions, name: string) => (untried.delete(name), Reflect.get(actions, name)),
    });
    const send = (from: viem.Address, nonce?: number) => wallet.sendTransaction({ account: from, chain: null, to: address, nonce });
    const next = async () => (await client.mine({ blocks: 1 }), reader.getBlock());

    const id = await client.snapshot();
    await client.setBalance({ address, value: 10n ** 18n });
    await client.addBalance({ address, value: 1n });
    await client.setNonce({ address, nonce: 7 });
    await client.setCode({ address, bytecode: "0x00" });
    await client.setStorageAt({ address, index: 1, value: viem.pad("0x02") });
    const { balance, nonce, storageProof } = await reader.getProof({ address, storageKeys: ["0x1"] });
    assert.deepEqual([balance, nonce, storageProof[0].value], [10n ** 18n + 1n, 7, 2n]);
    const state = await client.dumpState();
    await client.revert({ id });
    assert.equal(await reader.getCode({ address }), undefined);
    await client.loadState({ state });
    assert.equal(await reader.getCode({ address }), "0x00");

    await client.impersonateAccount({ address });
    await send(address);
    await client.stopImpersonatingAccount({ address });
    await assert.rejects(send(address), /unknown account/);
    await client.sendUnsignedTransaction({ from: address, to: account });
    await client.setAutoImpersonate(true);
    await send(address);
    assert.equal(await reader.getTransactionCount({ address }), 10);

    const token = (await node.send({ data: initcode })).contractAddress;
    await client.dealErc20({ address, token, amount: 5n });
    await client.setErc20Allowance({ owner: address, spender: account, token, amount: 6n });
    assert.equal(await reader.readContract({ abi, address: token, functionName: "balanceOf", args: [address] }), 5n);
    assert.equal(await reader.readContract({ abi, address: token, functionName: "allowance", args: [address, account] }), 6n);

    await client.setAutomine(false);
    assert.equal(await client.getAutomine(), false);
    const [hash] = [await send(account), await send(account, 9), await send(address)];
    assert.deepEqual(await client.getTxpoolStatus(), { pending: 2, queued: 1 });
    assert.equal((await client.getTxpoolContent()).pending[account]["1"].hash, hash);
    assert.match((await client.inspectTxpool()).queued[account]["9"], /21000 gas/);
    await client.dropTransaction({ hash });
    await client.removePoolTransactions({ address });
    assert.deepEqual(await client.getTxpoolStatus(), { pending: 0, queued: 1 });
    await client.dropAllTransactions();
    assert.deepEqual(await client.getTxpoolStatus(), { pending: 0, queued: 0 });
    // In Hardhat's mode viem sends milliseconds to this one method of both, and Anvil too reads seconds.
    await client.setIntervalMining({ interval: 600 });
    assert.equal(await client.getIntervalMining(), mode === "anvil" ? 600 : 600_000);
    await client.setAutomine(true);

    await client.setCoinbase({ address });
    await client.setBlockGasLimit({ gasLimit: 1_000_000n });
    await client.setNextBlockBaseFeePerGas({ baseFeePerGas: 5n });
    await client.setNextBlockTimestamp({ timestamp: 4_000_000_000n });
    const { miner, gasLimit, baseFeePerGas, timestamp } = await next();
    assert.deepEqual([viem.getAddress(miner), gasLimit, baseFeePerGas, timestamp], [address, 1_000_000n, 5n, 4_000_000_000n]);
    await client.setTime({ timestamp: 1_000n });
    assert.equal((await next()).timestamp, 1_000n);
    await client.setBlockTimestampInterval({ interval: 7 });
    assert.equal((await next()).timestamp, 1_007n);
    await client.removeBlockTimestampInterval();
    await client.increaseTime({ seconds: 500 });
    assert.ok((await next()).timestamp >= 1_507n);
    await client.setMinGasPrice({ gasPrice: 10n ** 10n });
    assert.equal(await reader.getGasPrice(), 10n ** 10n);
    await assert.rejects(wallet.sendTransaction({ account, chain: null, to: address, gasPrice: 10n ** 9n }), /underpriced/);

    const head = await reader.getBlock();
    await client.reorg({ depth: 2, transactions: [{ block: 1, transaction: { from: account, to: address, value: 1n } }] });
    const other = await reader.getBlock();
    assert.deepEqual([other.number, other.parentHash === head.parentHash, other.transactions.length], [head.number, false, 1]);
    await client.rollback({ depth: 2 });
    assert.equal(await reader.getBlockNumber(), head.number - 2n);
    await client.setChainId({ chainId: 5 });
    await client.setLoggingEnabled(false);
    const unlogged = await send(account);
    assert.equal((await reader.getTransaction({ hash: unlogged })).chainId, 5);

    const { instanceId } = await client.getMetadata();
    await upstream.call("anvil_mine", 3);
    await client.reset({ jsonRpcUrl: upstream.url, blockNumber: 2n });
    await client.setRpcUrl(`${upstream.url}/again`);
    const metadata = await client.getMetadata();
    assert.deepEqual([metadata.forkedNetwork?.forkBlockNumber, metadata.instanceId === instanceId], [2n, false]);
    assert.ok(node.console.includes("block 1 ") && !node.console.includes(unlogged));
    assert.deepEqual([...untried], []);
  });
}
