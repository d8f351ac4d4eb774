"""Holds kernels to their contracts."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from contracts import Contract
from forms import Violation
from machine import Revert
from program import Program
from trial import Trial


@dataclass
class Coverage:
    """Source ranges: the Yul calls that have run, and the loops with and without an invariant."""

    reached: set[str] = field(default_factory=set)
    closed: set[str] = field(default_factory=set)
    unclosed: set[str] = field(default_factory=set)


def prove(program: Program, name: str, contract: Contract, coverage: Coverage) -> None:
    """Raises a `Violation` that names the line, unless the kernel keeps its contract."""
    for function in program.functions[name]:
        trial = Trial(program, function)
        try:
            contract(trial)
        except Revert:
            raise Violation(f"always reverts at {program.locate(trial.lanes.place)}") from None
        except Violation as violation:
            message = f"{trial.lanes.place}: {violation}"
            located = re.sub(r"\d+:\d+:\d+", lambda place: program.locate(place[0]), message)
            raise type(violation)(located) from None
        coverage.reached |= trial.machine.reached
        coverage.closed |= trial.machine.closed
        coverage.unclosed |= trial.machine.unclosed
