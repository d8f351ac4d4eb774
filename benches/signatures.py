"""Aggregates the same 1,024 signatures with extfield and with py-lean-multisig 0.4.0.

Run `python benches/signatures.py target/release/extfield`. It needs 6 GiB, and fails if
extfield is not five times as fast with a proof no larger.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import py_lean_multisig as lean

MEMBERS, SLOT, MESSAGE = 1024, 70_001, bytes([1, 2, 3, 4] * 8)
TARGET = 5
# From the README of leanMultisig, for its proven parameters.
PEER_BITS = 123


def peak_gib(who: int) -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(who).ru_maxrss * unit / 2**30


def sign() -> tuple[list[lean.PublicKey], list[lean.Signature]]:
    seeds = [member.to_bytes(32, "little") for member in range(MEMBERS)]
    pairs = [lean.keygen(seed, SLOT, SLOT + 1) for seed in seeds]
    signatures = [lean.sign(secret, MESSAGE, SLOT, rng_seed=bytes(32)) for secret, _ in pairs]
    return [key for _, key in pairs], signatures


def ours(program: Path, keys: list[str], signatures: list[str]) -> tuple[float, int]:
    """Times the whole command, which also reads and checks the signatures, and its proof."""
    with tempfile.TemporaryDirectory() as folder:

        def run(line: str) -> bytes:
            return subprocess.check_output([program, *line.split()], cwd=folder)

        lines = [f"{key} {signature}" for key, signature in zip(keys, signatures, strict=True)]
        Path(folder, "keys.txt").write_text("\n".join(keys))
        Path(folder, "signed.txt").write_text("\n".join(lines))
        run("committee keys.txt --out committee.json")
        start = time.perf_counter()
        printed = run(
            f"aggregate signed.txt --committee committee.json --message {MESSAGE.hex()}"
            f" --slot {SLOT} --threshold {MEMBERS} --workload xmss-1024-fast"
            " --out proof.json --json"
        )
        seconds, result = time.perf_counter() - start, json.loads(printed)
    size, bits = result["proof_bytes"], result["security"]["binding"]
    gib = peak_gib(resource.RUSAGE_CHILDREN)
    print(f"extfield  {seconds:5.1f} s  {size:7,} bytes  {gib:.1f} GiB  {bits:.0f} bits")
    return seconds, size


def peer(keys: list[lean.PublicKey], signatures: list[lean.Signature]) -> tuple[float, int]:
    """Leaves the prover's set-up and the check of its proof out of the time."""
    prover = lean.Prover(log_inv_rate=2)
    start = time.perf_counter()
    ordered, proof = prover.aggregate(keys, signatures, MESSAGE, SLOT)
    seconds, size = time.perf_counter() - start, len(proof.to_bytes())
    lean.Verifier().verify(ordered, MESSAGE, proof, SLOT)
    gib = peak_gib(resource.RUSAGE_SELF)
    print(f"the peer  {seconds:5.1f} s  {size:7,} bytes  {gib:.1f} GiB  {PEER_BITS} bits (quoted)")
    return seconds, size


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(f"signing with {MEMBERS} keys, and then proving twice", file=sys.stderr)
    keys, signatures = sign()
    texts = [key.to_bytes().hex() for key in keys], [s.to_bytes().hex() for s in signatures]
    our_seconds, our_size = ours(Path(sys.argv[1]).resolve(), *texts)
    peer_seconds, peer_size = peer(keys, signatures)
    print(f"{peer_seconds / our_seconds:.1f} times as fast (target {TARGET}).")
    print("The peer is a general zkVM, and our circuit does nothing but check these signatures.")
    return 0 if peer_seconds >= TARGET * our_seconds and our_size <= peer_size else 1


if __name__ == "__main__":
    sys.exit(main())
