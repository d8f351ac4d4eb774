"""Checks the overflow bounds of the rendered Solidity, and then that the check can fail."""

from __future__ import annotations

import argparse
import gc
import sys
from collections.abc import Hashable, Iterator
from pathlib import Path

import builds
import census
from contracts import CONTRACTS, find, key
from forms import Violation
from mutants import MUTANTS, survives
from program import Definition, Program
from proof import Coverage, prove
from trial import constant


def inputs(program: Program, function: Definition) -> Hashable:
    """All that a function's proof depends on, so that builds which agree in it share one."""
    # WHIR's contracts take their lengths from the schedule.
    scheduled = function.path.startswith("whir/") and function.library != "Tiles"
    schedule = program.sources["whir/Schedule.sol"] if scheduled else ""
    return function.name, program.needs(function.path), schedule


def bounds(programs: dict[str, Program], coverage: Coverage) -> Iterator[str]:
    done = set()
    for build, program in programs.items():
        for name, (function, *_) in program.functions.items():
            if (contract := find(name)) and inputs(program, function) not in done:
                done.add(inputs(program, function))
                try:
                    prove(program, name, contract, coverage)
                except Violation as violation:
                    yield f"{build}: {name}: {violation}"
    print(f"{len(done)} kernels in {len(programs)} builds, {len(coverage.reached)} Yul calls")


def unchecked(programs: dict[str, Program], coverage: Coverage) -> Iterator[str]:
    done = set()
    for build, program in programs.items():
        # With one oracle, nothing calls the kernels for the later ones.
        if "ORACLES" in program.constants and constant(program, "ORACLES") == 1:
            continue
        for functions in program.functions.values():
            for function in functions:
                if function.node["src"] not in done:
                    done.add(function.node["src"])
                    yield from (f"{build}: {f}" for f in census.faults(program, function, coverage))


def stale(programs: dict[str, Program]) -> Iterator[str]:
    names = {key(name) for program in programs.values() for name in program.functions}
    for name in sorted({*CONTRACTS, *census.EXEMPT} - names):
        yield f"no build has `{name}`; remove its contract or its exemption"


def survivors(programs: dict[str, Program]) -> Iterator[str]:
    for mutant in MUTANTS:
        if why := survives(programs[mutant.build], mutant):
            yield f"{mutant.build}: {mutant.function} without its {mutant.kind.__name__}: {why}"
    print(f"{len(MUTANTS)} mutants")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders", nargs="*", type=Path, help="rendered sources to check in place of CI's builds"
    )
    folders = parser.parse_args().folders
    # The syntax trees are millions of objects that live to the end.
    gc.disable()
    sources = {str(folder): builds.read(folder) for folder in folders}
    programs = builds.programs(sources or builds.standard())
    gc.freeze()
    gc.enable()
    gc.set_threshold(100_000)

    coverage = Coverage()
    faults = list(bounds(programs, coverage))
    # A failed proof reaches nothing, and one build alone has kernels that it never calls.
    if not faults and not folders:
        faults = [*unchecked(programs, coverage), *stale(programs), *survivors(programs)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
