"""The builds that are checked, rendered by `$EXTFIELD`."""

from __future__ import annotations

import os
import subprocess
import tempfile
import tomllib
from pathlib import Path

from program import Program, Sources, parse

HERE = Path(__file__).parent
# The other arithmetics of a workload render no kernel that these do not.
VERIFIERS = {
    "whir-ext5": ("software", "published-set", "precompiles"),
    "whir-ext5-small": ("software",),
    "whir-tiny": ("software", "published-set"),
    "whir-ext4": ("software",),
    "whir-ext8": ("software", "published-set", "precompiles"),
    "whir-babybear-ext5": ("software", "precompiles"),
    "circle-stark": ("software", "precompiles"),
    "air-hash-chain": ("software", "published-set", "precompiles"),
    "air-lookup": ("software",),
}


def read(folder: Path) -> Sources:
    root = folder / "src" if (folder / "src").is_dir() else folder
    sources = {str(path.relative_to(root)): path.read_text() for path in root.rglob("*.sol")}
    if not sources:
        raise SystemExit(f"{root} has no Solidity; give the folder that `extfield --out` wrote")
    return dict(sorted(sources.items()))


def render(*arguments: str) -> Sources:
    with tempfile.TemporaryDirectory() as out:
        command = [os.environ["EXTFIELD"], *arguments, "--out", out]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return read(Path(out))


def verifier(workload: str, arithmetic: str) -> Sources:
    return render("verifier", "--workload", workload, "--arithmetic", arithmetic, "--sources-only")


def libraries(field: str) -> Sources:
    return render("libraries", "--field", field, "--arithmetic", "software")


def fields() -> list[str]:
    """Every prime field that has a price. The checker knows only arithmetic modulo a prime."""
    prices = tomllib.loads((HERE / "../../precompiles/sets/all.toml").read_text())["price"]
    return sorted({field for price in prices for field in price["fields"]} - {"ghash", "mulfield"})


def standard() -> dict[str, Sources]:
    files = sorted([*HERE.glob("../tests/workloads/*.toml"), *HERE.glob("workloads/*.toml")])
    builds = {f"{w} {a}": verifier(w, a) for w, each in VERIFIERS.items() for a in each}
    builds |= {f"{field} libraries": libraries(field) for field in fields()}
    return builds | {f"{file.stem} software": verifier(str(file), "software") for file in files}


def programs(builds: dict[str, Sources]) -> dict[str, Program]:
    trees = parse(text for sources in builds.values() for text in sources.values())
    return {name: Program(sources, trees) for name, sources in builds.items()}
