const helpers = require("@nomicfoundation/hardhat-network-helpers");
const { expect } = require("chai");
const { ethers } = require("hardhat");

const { loadFixture, time } = helpers;
const STRANGER = ethers.getAddress(`0x${"be".repeat(20)}`);
const latest = () => ethers.provider.getBlock("latest");

async function deployed() {
  const [owner, other] = await ethers.getSigners();
  const opens = (await time.latest()) + 3_600;
  return { owner, other, opens, vault: await ethers.deployContract("Vault", [opens], { value: 1_000 }) };
}

describe("the matchers", () => {
  it("see a custom error, a reason and a panic", async () => {
    const { vault, other, opens } = await loadFixture(deployed);
    await expect(vault.withdraw()).to.be.revertedWithCustomError(vault, "Locked").withArgs(opens);
    await expect(vault.connect(other).withdraw()).to.be.revertedWith("not the owner");
    await expect(vault.share(0)).to.be.revertedWithPanic(0x12);
  });

  it("see an event and balances, twice from one fixture", async () => {
    for (let turn = 0; turn < 2; turn++) {
      const { vault, owner, opens } = await loadFixture(deployed);
      await time.increaseTo(opens);
      const sent = await vault.withdraw();
      await expect(sent).to.emit(vault, "Withdrawn").withArgs(1_000);
      await expect(sent).to.changeEtherBalances([owner, vault], [1_000, -1_000]);
    }
  });
});

describe("the helpers", () => {
  it("mine and move time", async () => {
    const [height, start] = [await time.latestBlock(), await time.latest()];
    await helpers.mine(100, { interval: 12 });
    await helpers.mineUpTo(height + 110);
    await time.increase(60);
    expect([await time.latestBlock(), await time.latest()]).to.deep.equal([height + 111, start + 1_270]);
    await time.setNextBlockTimestamp(start + 5_000);
    await helpers.mine();
    expect(await time.latest()).to.equal(start + 5_000);
  });

  it("edit an account and act as it", async () => {
    const { vault, opens } = await loadFixture(deployed);
    await helpers.setBalance(STRANGER, ethers.WeiPerEther);
    await helpers.setNonce(STRANGER, 5);
    await helpers.setStorageAt(vault.target, 0, STRANGER);
    expect(await helpers.getStorageAt(vault.target, 0)).to.equal(ethers.zeroPadValue(STRANGER, 32));
    await time.increaseTo(opens);
    const signer = await ethers.getImpersonatedSigner(STRANGER);
    expect((await vault.connect(signer).withdraw()).nonce).to.equal(5);
    await helpers.stopImpersonatingAccount(STRANGER);
    await expect(signer.sendTransaction({ to: STRANGER })).to.be.rejectedWith("unknown account");
    await helpers.setCode(STRANGER, "0x00");
    expect(await ethers.provider.getCode(STRANGER)).to.equal("0x00");
  });

  it("shape the next block, and restore a snapshot", async () => {
    const [snapshot, before] = [await helpers.takeSnapshot(), await latest()];
    await helpers.setCoinbase(STRANGER);
    await helpers.setBlockGasLimit(40_000_000);
    await helpers.setNextBlockBaseFeePerGas(7);
    await helpers.setPrevRandao(9);
    await helpers.mine();
    const { miner, gasLimit, baseFeePerGas, mixHash } = await ethers.provider.send("eth_getBlockByNumber", ["latest", false]);
    expect([miner, gasLimit, baseFeePerGas, mixHash].map(BigInt)).to.deep.equal([BigInt(STRANGER), 40_000_000n, 7n, 9n]);
    await snapshot.restore();
    expect((await latest()).hash).to.equal(before.hash);
  });

  it("drop a waiting transaction, and reset", async () => {
    const { owner } = await loadFixture(deployed);
    const { hash } = await owner.sendTransaction({ to: STRANGER, nonce: 99, gasLimit: 21_000 });
    expect(await helpers.dropTransaction(hash)).to.equal(true);
    await helpers.reset();
    expect(await time.latestBlock()).to.equal(0);
  });
});

describe("a signer", () => {
  it("signs typed data", async () => {
    const [signer] = await ethers.getSigners();
    const data = [{ name: "Vault", chainId: 31337 }, { Permit: [{ name: "amount", type: "uint256" }] }, { amount: 3n }];
    expect(ethers.verifyTypedData(...data, await signer.signTypedData(...data))).to.equal(signer.address);
  });

  it("calls a precompile", async () => {
    const element = (constant) => ethers.zeroPadBytes(ethers.toBeHex(constant, 4), 32);
    expect(await ethers.provider.call({ to: ethers.toBeHex(0x0502, 20), data: element(3) })).to.equal(element(9));
  });
});
