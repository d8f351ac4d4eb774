#!/usr/bin/env bash
# Commits to a file, deploys a contract that picks one of its entries, and proves that entry to it.
# Needs extfield, solcjs and cast on the path. It starts its own node, and leaves nothing behind.
set -euo pipefail

example="$(cd "$(dirname "$0")" && pwd)"
work="$(mktemp -d)"
node=""
trap 'kill $node 2>/dev/null || true; rm -rf "$work"' EXIT
cd "$work"
cp "$example"/*.toml .

echo "1. Commit to 3,000 numbers, before anyone knows which will be asked for."
seq 1000 7 21993 >data.txt
commitment="$(extfield commit --workload workload.toml --evaluations data.txt --pad)"
echo "   $commitment"

echo "2. Build the verifier and the application."
extfield verifier --workload workload.toml --out build
cp "$example/Dataset.sol" build/src
solcjs --bin --optimize --base-path build/src --output-dir build build/src/Dataset.sol

echo "3. Deploy both."
extfield node --port 0 >node.log &
node=$!
until grep -q '^Listening on' node.log; do kill -0 "$node" && sleep 0.1; done
export ETH_RPC_URL="http://$(sed -n 's/^Listening on //p' node.log)"
export ETH_FROM=0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266
deploy() { cast send --unlocked --create "$@" | awk '$1 == "contractAddress" { print $2 }'; }
verifier="$(deploy "$(cat build/initcode.hex)")"
dataset="$(deploy "$(cat build/Dataset_sol_Dataset.bin)" \
  'constructor(address,bytes32,uint256)' "$verifier" "$commitment" 3000)"

echo "4. Let the contract choose an entry."
cast send --unlocked "$dataset" 'ask()' >/dev/null
index="$(cast to-dec "$(cast call "$dataset" 'index()')")"
entry="$(sed -n "$((index + 1))p" data.txt)"
echo "   It asks for entry $index, which is $entry."

echo "5. Prove that entry."
extfield prove --workload workload.toml --evaluations data.txt --pad --index "$index" --out proof.json
proof="$(sed -n 's/.*"proof": "\(.*\)".*/\1/p' proof.json)"

echo "6. The contract refuses another number, and takes the true one."
if cast call "$dataset" 'answer(uint32,bytes)' "$((entry + 1))" "$proof" 2>/dev/null; then
  echo "   A false entry was accepted." >&2
  exit 1
fi
cast send --unlocked "$dataset" 'answer(uint32,bytes)' "$entry" "$proof" | grep -E '^(status|gasUsed)'
total="$(cast to-dec "$(cast call "$dataset" 'total()')")"
echo "   Its total is now $total."
[[ $total == "$entry" ]]

echo "7. Measure an answer on each fork, with the functions of both contracts."
extfield prove --workload workload.toml --evaluations data.txt --pad --index 1117 --out entry.json
extfield measure --scenario scenario.toml --top 5
