// Starting nodes for a test, each on a free loopback port.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { after } from "node:test";
import type { Hex } from "viem";

/** The first dev account's key. */
export const KEY: Hex = "0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80";

/** JSON of any shape. */
export type Json = any;
export type Answer = { result?: Json; error?: { code: number; message: string; data?: Json } };

export async function post(url: string, body: Json): Promise<Json> {
  const headers = { "content-type": "application/json" };
  return (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export const ask = (url: string, method: string, ...params: Json[]): Promise<Answer> =>
  post(url, { jsonrpc: "2.0", id: 1, method, params });

export function extfieldBinary(): string {
  return process.env.EXTFIELD ?? "target/release/extfield";
}

/** A Foundry program itself. Its npm launcher would outlive a kill, and drops the exit status. */
export function foundry(tool: "anvil" | "cast" | "forge"): string {
  const scope = `${process.cwd()}/.ci/node_modules/@foundry-rs`;
  return `${scope}/${readdirSync(scope).find((name) => name.startsWith(`${tool}-`))}/bin/${tool}`;
}

const children: ChildProcess[] = [];
/** A folder that ends with the test file. It is also the nodes' home. */
export const scratch = mkdtempSync(`${tmpdir()}/extfield-clients-`);
const stopAll = (): void => children.forEach((child) => child.kill("SIGKILL"));
after(stopAll);
process.on("exit", () => {
  stopAll();
  rmSync(scratch, { recursive: true });
});

/** A running node. It ends with the test file. */
export class Server {
  url = "";
  /** All that it has printed. */
  console = "";

  private constructor(private readonly child: ChildProcess) {}

  static start(program: string, args: string[]): Promise<Server> {
    const env = { ...process.env, HOME: scratch, XDG_CACHE_HOME: scratch };
    const child = spawn(program, [...args, "--port", "0"], { env, stdio: ["ignore", "pipe", "pipe"] });
    const server = new Server(child);
    children.push(child);
    return new Promise((resolve, reject) => {
      child.on("error", reject).on("close", (status) => reject(new Error(`status ${status}: ${server.console}`)));
      child.stderr.on("data", (text) => (server.console += text));
      child.stdout.on("data", (text) => {
        server.console += text;
        const address = server.url ? null : /^Listening on (\S+)\n/m.exec(server.console);
        if (address) resolve(Object.assign(server, { url: `http://${address[1]}` }));
      });
    });
  }

  /** The result of a request that must succeed. */
  async call(method: string, ...params: Json[]): Promise<Json> {
    const { result, error } = await ask(this.url, method, ...params);
    if (error) throw new Error(`${method}: ${error.code} ${error.message}`);
    return result;
  }

  /** Sends from an unlocked account, and waits for the receipt. */
  async send(request: Json): Promise<Json> {
    const from = (await this.call("eth_accounts"))[0];
    return this.call("eth_sendTransactionSync", { from, ...request });
  }

  /** As Ctrl-C does. */
  async stop(): Promise<void> {
    this.child.kill("SIGINT");
    await once(this.child, "close");
  }
}

export const extfield = (...args: string[]): Promise<Server> => Server.start(extfieldBinary(), ["node", ...args]);
export const anvil = (...args: string[]): Promise<Server> => Server.start(foundry("anvil"), args);
export const startExtfield = async (...args: string[]): Promise<string> => (await extfield(...args)).url;
export const startAnvil = async (...args: string[]): Promise<string> => (await anvil(...args)).url;
