#!/bin/sh
# Deploys the verifier in this folder, after any tables that it needs, and prints its address.
# The arguments go to Foundry's `cast send`:
#
#   sh deploy.sh --rpc-url http://127.0.0.1:8545 --unlocked --from 0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266
set -eu
here="$(dirname "$0")"

create() {
  code="$1"
  shift
  receipt="$(cast send "$@" --create "$code")"
  if ! echo "$receipt" | grep -q '^status  *1'; then
    echo "the deployment failed: $receipt" >&2
    exit 1
  fi
  echo "$receipt" | sed -n 's/^contractAddress  *//p'
}

initcode="$(cat "$here/initcode.hex")"
index=0
while [ "$index" -lt TABLES ]; do
  table="$(cat "$here/table-$index.hex")"
  address="$(create "$table" "$@")"
  echo "table $index is at $address" >&2
  initcode="${initcode}000000000000000000000000${address#0x}"
  index=$((index + 1))
done
create "$initcode" "$@"
