// Compiling with the pinned solc-js.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import solc from "solc";
import type { Abi, Hex } from "viem";

export interface Contract {
  abi: Abi;
  initcode: Hex;
}

export function compile(path: string, name: string): Contract {
  const file = basename(path);
  const input = {
    language: "Solidity",
    sources: { [file]: { content: readFileSync(path, "utf8") } },
    settings: {
      evmVersion: "cancun",
      optimizer: { enabled: true, runs: 100_000 },
      metadata: { appendCBOR: false },
      outputSelection: { "*": { "*": ["abi", "evm.bytecode.object"] } },
    },
  };
  const output = JSON.parse(solc.compile(JSON.stringify(input)));
  const messages: { formattedMessage: string }[] = output.errors ?? [];
  if (messages.length > 0) throw new Error(messages.map((m) => m.formattedMessage).join("\n"));
  const { abi, evm } = output.contracts[file][name];
  return { abi, initcode: `0x${evm.bytecode.object}` };
}
