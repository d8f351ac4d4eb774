// `extfield measure` on what Foundry, Hardhat 2 and Hardhat 3 write, and `submit` with cast's keystore.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { extfieldBinary, foundry, type Json, KEY, scratch, startExtfield } from "./servers.js";

/** Each compiler's package. */
const SOLC = { "0.8.39": resolve(".ci/node_modules/solc"), "0.8.24": resolve(".ci/projects/node_modules/solc") };
type Version = keyof typeof SOLC;

/** How often each function runs in the scenario. */
const CALLS = { "App.run": 1, "App._twice": 4, "Worker.work": 1, "Sums.sum": 1, "Steps.mix": 10 };
const OUTPUT = 16n * 74n;

class Project {
  readonly folder = mkdtempSync(`${scratch}/project-`);

  constructor(files: Record<string, string>) {
    for (const part of ["src", "script"]) cpSync(`.ci/projects/${part}`, `${this.folder}/${part}`, { recursive: true });
    cpSync(".ci/projects/steps", `${this.folder}/node_modules/steps`, { recursive: true });
    for (const [name, text] of Object.entries(files)) writeFileSync(`${this.folder}/${name}`, text, { mode: 0o755 });
  }

  run(program: string, ...args: string[]): string {
    const env = { ...process.env, HOME: this.folder, CI: "true" };
    return execFileSync(program, args, { cwd: this.folder, env, encoding: "utf8", stdio: "pipe" });
  }

  measure(...args: string[]): Json {
    return JSON.parse(this.run(resolve(extfieldBinary()), "measure", "--json", ...args));
  }

  /** Measures the scenario, with each contract taken from the file that `place` names. */
  check(place: (name: string) => string, named: (keyof typeof CALLS)[] = ["App.run", "Worker.work", "Sums.sum", "Steps.mix"]): Json {
    const deploy = (name: string, args: string): string =>
      `{ deploy = "${name}", contract = "${place(name)}", name = "${name}", args = [${args}] }`;
    const calls = ['{ call = "App", function = "set", args = [7], value = 3 }', '{ call = "App", function = "run" }'];
    const steps = [deploy("Worker", ""), deploy("App", '"Worker"'), ...calls];
    writeFileSync(`${this.folder}/scenario.toml`, `version = 1\nsteps = [${steps.join(",")}]\n`);
    return checkProfile(this.measure("--scenario", "scenario.toml"), named);
  }
}

function checkProfile(measured: Json, named: string[]): Json {
  const functions = new Map<string, Json>(measured.profile.functions.map((row: Json) => [row.name, row]));
  for (const name of named) assert.ok(functions.has(name), `${name} is not among ${[...functions.keys()]}`);
  for (const [name, calls] of Object.entries(CALLS)) {
    const row = functions.get(name);
    if (row) assert.equal(row.calls, row.counted ? calls : 0, name);
  }
  if (measured.output !== "0x") assert.equal(BigInt(measured.output), OUTPUT);
  assert.equal(measured.tx_gas.cancun, 21_000 + measured.calldata_gas + measured.execution_gas);
  return Object.assign(measured, { functions });
}

function forgeProject(version: Version, settings: string): Project {
  const solc = `#!/bin/sh\nSOLC_PACKAGE="${SOLC[version]}" exec node "${resolve(".ci/clients/build/solc.js")}" "$@"\n`;
  const toml = `[profile.default]\noffline = true\nsolc = "./solc"\nevm_version = "cancun"\n${settings}\n[lint]\nlint_on_build = false\n`;
  return new Project({ solc, "foundry.toml": toml, "remappings.txt": "steps/=node_modules/steps/\n" });
}

const forged = (name: string): string => `out/App.sol/${name}.json`;
const everything = Object.keys(CALLS);

test("Foundry's artifacts and its build-info give every count", () => {
  const project = forgeProject("0.8.39", "");
  project.run(foundry("forge"), "build");
  const plain = project.check(forged);
  project.run(foundry("forge"), "build", "--force", "--ast", "--build-info");
  const [info] = readdirSync(`${project.folder}/out/build-info`);
  for (const measured of [plain, project.check(forged), project.check(() => `out/build-info/${info}`)]) {
    assert.deepEqual(everything.filter((name) => measured.functions.get(name).counted), everything);
    assert.deepEqual(measured.profile, plain.profile);
  }
});

for (const [version, settings] of [["0.8.24", "optimizer = true"], ["0.8.39", "optimizer = true\nvia_ir = true"]] as const) {
  test(`counts are right or not shown with solc ${version} and ${settings.replace("\n", ", ")}`, () => {
    const project = forgeProject(version, settings);
    project.run(foundry("forge"), "build");
    project.check(forged);
  });
}

test("a script's broadcast, its mined transaction and a scenario agree", async () => {
  const [project, url] = [forgeProject("0.8.39", ""), await startExtfield()];
  project.run(foundry("forge"), "script", "script/Run.s.sol", "--rpc-url", url, "--broadcast", "--private-key", KEY);
  const file = "broadcast/Run.s.sol/31337/run-latest.json";
  const receipt = JSON.parse(readFileSync(`${project.folder}/${file}`, "utf8")).receipts.at(-1);
  const [replayed, mined] = [["--scenario", file], ["--tx", receipt.transactionHash, "--rpc-url", url]].map((args) => project.measure(...args));
  for (const measured of [replayed, mined, project.check(forged)]) {
    assert.equal(checkProfile(measured, everything).tx_gas.osaka, Number(receipt.gasUsed));
  }
});

test("a Solidity file finds its imports by remappings and in node_modules", () => {
  const project = new Project({});
  const plain = project.check(() => "src/App.sol");
  project.run("mv", "node_modules/steps", "elsewhere");
  writeFileSync(`${project.folder}/remappings.txt`, "steps/=elsewhere/\r\n");
  assert.equal(project.check(() => "src/App.sol").execution_gas, plain.execution_gas);
});

const hardhatArtifact = (name: string): string => `artifacts/src/App.sol/${name}.json`;

test("Hardhat 2's artifacts", () => {
  const compiler = { compilerPath: `${SOLC["0.8.24"]}/soljson.js`, isSolcJs: true, version: "0.8.24", longVersion: "0.8.24" };
  const config = `
    require("hardhat/config").subtask("compile:solidity:solc:get-build", async () => (${JSON.stringify(compiler)}));
    module.exports = { solidity: "0.8.24", paths: { sources: "src" } };`;
  const project = new Project({ "package.json": '{ "name": "app" }', "hardhat.config.js": config });
  symlinkSync(resolve(".ci/node_modules/hardhat"), `${project.folder}/node_modules/hardhat`);
  project.run("node", "node_modules/hardhat/internal/cli/bootstrap.js", "compile");
  assert.equal(project.check(hardhatArtifact).functions.get("Steps.mix").calls, 10);
});

test("Hardhat 3's artifacts", () => {
  const config = { solidity: { version: "0.8.39", path: `${SOLC["0.8.39"]}/soljson.js` }, paths: { sources: "src" } };
  const project = new Project({
    "package.json": '{ "name": "app", "type": "module", "dependencies": { "steps": "1.0.0" } }',
    "hardhat.config.js": `export default ${JSON.stringify(config)};`,
  });
  symlinkSync(resolve(".ci/projects/node_modules/hardhat"), `${project.folder}/node_modules/hardhat`);
  project.run(process.env.NEW_NODE ?? "node", "node_modules/hardhat/dist/src/cli.js", "build");
  assert.equal(project.check(hardhatArtifact).functions.get("Steps.mix").calls, 10);
});

test("submit signs with cast's keystore, and prints no key", async () => {
  const [project, url] = [new Project({ password: "open sesame\r\n", wrong: "closed" }), await startExtfield()];
  project.run(foundry("cast"), "wallet", "import", "key", "--keystore-dir", ".", "--private-key", KEY, "--unsafe-password", "open sesame");
  const proof = resolve("experiments/proofs/whir-ext5-small.0.json");
  const submit = (password: string): string =>
    project.run(resolve(extfieldBinary()), "submit", proof, "--workload", "whir-ext5-small", "--rpc-url", url, "--keystore", "key", "--password-file", password, "--json");
  assert.throws(() => submit("wrong"), /the password is wrong/);
  const printed = submit("password");
  assert.ok(!printed.includes(KEY.slice(2, 18)));
  const { transaction, gas_used } = JSON.parse(printed);
  assert.equal(Number(project.run(foundry("cast"), "receipt", transaction, "gasUsed", "--rpc-url", url)), gas_used);
});
