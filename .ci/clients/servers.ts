// Starting nodes for a test, each on a free loopback port.

import { type ChildProcess, spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { createInterface } from "node:readline";
import { after } from "node:test";
import type { Hex } from "viem";

/** The first dev account's key. */
export const KEY: Hex = "0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80";

export function extfieldBinary(): string {
  return process.env.EXTFIELD ?? "target/release/extfield";
}

/** A Foundry program itself. Its npm launcher would outlive a kill, and drops the exit status. */
export function foundry(tool: "anvil" | "cast" | "forge"): string {
  const scope = `${process.cwd()}/.ci/node_modules/@foundry-rs`;
  return `${scope}/${readdirSync(scope).find((name) => name.startsWith(`${tool}-`))}/bin/${tool}`;
}

const children: ChildProcess[] = [];
const stopAll = (): void => children.forEach((child) => child.kill());
after(stopAll);
process.on("exit", stopAll);

/** Gives the node's URL. The node ends with the test file. */
async function start(program: string, args: string[]): Promise<string> {
  const child = spawn(program, [...args, "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  children.push(child);
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("exit", (status) => reject(new Error(`${program} ended: ${status}`)));
    createInterface(child.stdout).on("line", (line) => {
      const address = /^Listening on (\S+)/.exec(line);
      if (address) resolve(`http://${address[1]}`);
    });
  });
}

export const startExtfield = (...args: string[]): Promise<string> => start(extfieldBinary(), ["node", ...args]);
export const startAnvil = (...args: string[]): Promise<string> => start(foundry("anvil"), args);
