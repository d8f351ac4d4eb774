"""Regenerates the figures and prices in the draft, its two implementations and docs/prices.md.

Gas comes from a fresh `extfield report`, and times from the recorded run in pricing.json.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import figures
from reference import PRECOMPILES

ROOT = Path(__file__).resolve().parent.parent
FILES = ["EIP-draft.md", "docs/prices.md", "eip/reference.py", "eip/go/prices.go"]
BLOCK = re.compile(r"(generated: ([\w-]+)[^\n]*\n).*?^([^\n]*end generated)", re.S | re.M)


def fresh_report() -> figures.Json:
    binary = os.environ.get("EXTFIELD", ROOT / "target/release/extfield")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([binary, "report", "--out", folder], check=True, stdout=subprocess.DEVNULL)
        return json.loads(Path(folder, "report.json").read_text())


def check_operations(specified: set[str]) -> None:
    """The draft, the reference and the vectors of the `eip` set must have the same operations."""
    draft = set(re.findall(r"^#### `EXT\w+?_(\w+)`", (ROOT / FILES[0]).read_text(), re.M))
    vectors = {path.stem.split("_", 1)[1].upper() for path in ROOT.glob("eip/vectors/*.json")}
    for place, operations in [(FILES[0], draft), ("eip/vectors", vectors)]:
        if operations != specified:
            sys.exit(f"{place} and reference.py differ in {sorted(operations ^ specified)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if stale")
    parser.add_argument("--report", type=Path, help="a report.json to use, in place of a fresh run")
    args = parser.parse_args()

    names = {address: precompile[0] for address, precompile in PRECOMPILES.items()}
    check_operations(set(names.values()))
    report = json.loads(args.report.read_text()) if args.report else fresh_report()
    pricing = json.loads((ROOT / "eip/pricing.json").read_text())
    blocks = figures.of_pricing(pricing, names) | figures.of_report(report)

    stale = []
    for name in FILES:
        # Markdown needs a blank line between a marker and a table.
        gap = "\n" if name.endswith(".md") else ""

        def fill(match: re.Match[str], gap: str = gap) -> str:
            return f"{match[1]}{gap}{blocks[match[2]]}\n{gap}{match[3]}"

        old = (ROOT / name).read_text()
        if (new := BLOCK.sub(fill, old)) != old:
            stale.append(name)
            if not args.check:
                (ROOT / name).write_text(new)
    if args.check and stale:
        sys.exit(f"stale: {', '.join(stale)}; run python3 eip/refresh.py")


if __name__ == "__main__":
    main()
