"""Takes a reduction out of a kernel's syntax tree. The kernel must then break its contract."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import census
from contracts import find
from forms import Overflow, Violation
from program import Node, Program, walk
from proof import Coverage, prove

# What takes the place of a Yul node, if the node is of the kind.
Kind = Callable[[Node], Node | None]


def _call(node: Node, *names: str) -> list[Node]:
    """The arguments, if the node calls one of the builtins."""
    matches = node["nodeType"] == "YulFunctionCall" and node["functionName"]["name"] in names
    return list(node["arguments"]) if matches else []


def _names(node: Node, *names: str) -> bool:
    return any(each.get("name") in names for each in walk(node))


def final_mod(node: Node) -> Node | None:
    """mod(x, P) becomes x."""
    return arguments[0] if (arguments := _call(node, "mod")) else None


def modular_operation(node: Node) -> Node | None:
    """mulmod(a, b, P) becomes mul(a, b), and addmod likewise."""
    if (arguments := _call(node, "mulmod", "addmod")) and _names(arguments[2], "P"):
        name = node["functionName"]["name"].removesuffix("mod")
        return {**node, "functionName": {"name": name}, "arguments": arguments[:2]}
    return None


def subtraction_of_p(node: Node) -> Node | None:
    """A conditional subtraction or a Montgomery step, sub(x, mul(y, P)), becomes x."""
    if (arguments := _call(node, "sub")) and (product := _call(arguments[1], "mul")):
        return arguments[0] if _names(product[1], "P", "P_TOP") else None
    return None


def offset(node: Node) -> Node | None:
    """The multiple of p that keeps a difference from going below zero becomes 0."""
    constant = node.get("name") in ("LANE_BIAS", "BIASED_SCALE", "EACH_P")
    shifted = (arguments := _call(node, "shl")) and arguments[1].get("name") in ("P", "LANE_P")
    zero = {"nodeType": "YulLiteral", "kind": "number", "value": "0", "src": node["src"]}
    return zero if constant or shifted else None


def folded_halves(node: Node) -> Node | None:
    """Mersenne31's add(and(x, HALF_LANES), twice the high halves) becomes x."""
    if (arguments := _call(node, "add")) and (masked := _call(arguments[0], "and")):
        return masked[0] if _names(masked[1], "HALF_LANES") else None
    return None


def range_check(node: Node) -> Node | None:
    """The sum that shows a coefficient to be p or more, add(x, bias), becomes x."""
    if (arguments := _call(node, "add")) and _names(arguments[1], "WORD_BIAS", "EACH_BIAS", "bias"):
        return arguments[0]
    return None


class Mutant(NamedTuple):
    build: str
    function: str
    kind: Kind
    # The contract that must fail, if it is not the function's own.
    contract: str = ""
    # Which node of the kind, in the order of the source.
    which: int = 0


WHIR, OCTIC, CIRCLE = "whir-ext5 software", "whir-ext8 software", "circle-stark software"
AIR = "air-hash-chain software"

MUTANTS = [
    Mutant(WHIR, "ExtLib.add", subtraction_of_p),
    Mutant(WHIR, "ExtLib.sub", offset),
    Mutant(WHIR, "ExtLib.from", range_check),
    Mutant(WHIR, "Field.mul", final_mod),
    Mutant(OCTIC, "Field.mul", final_mod, which=-1),
    Mutant(CIRCLE, "Field.mulBase", modular_operation),
    Mutant(WHIR, "ExtPoly.eqWeights", subtraction_of_p),
    Mutant(WHIR, "Lanes.spread", modular_operation, "Chains.horner"),
    Mutant(WHIR, "Chains.dot", subtraction_of_p),
    Mutant(WHIR, "Chains.dot", offset),
    Mutant(WHIR, "Chains.horner", subtraction_of_p, which=-1),
    Mutant(WHIR, "Chains.fold", subtraction_of_p),
    Mutant(WHIR, "Chains.tensorProduct", modular_operation),
    Mutant(WHIR, "Equality._product", subtraction_of_p, "Equality.weights"),
    Mutant(WHIR, "Rows.firstEntries", subtraction_of_p),
    Mutant(WHIR, "Domain.toPoints", final_mod),
    Mutant(WHIR, "Tiles._map80", final_mod, "Rows.fold"),
    Mutant(WHIR, "Tiles._map80", range_check, which=-1),
    Mutant(WHIR, "Workspace.tabulateProducts", final_mod, "Rows.fold"),
    Mutant(WHIR, "FinalPolynomial.evaluate", modular_operation),
    Mutant(WHIR, "Selectors._sum", modular_operation, "Selectors.sums"),
    Mutant(WHIR, "Selectors._sum", subtraction_of_p, "Selectors.sums", which=1),
    Mutant(WHIR, "Selectors._sum", offset, "Selectors.sums", which=-1),
    Mutant(OCTIC, "Selectors._advance", final_mod, "Selectors.sums"),
    Mutant(CIRCLE, "Vector.less", subtraction_of_p),
    Mutant(CIRCLE, "Vector.squares", offset),
    Mutant(CIRCLE, "Vector.matrix", subtraction_of_p, "Vector.scale"),
    Mutant(CIRCLE, "Vector._horner", final_mod, "Vector.evaluate"),
    Mutant(CIRCLE, "Vector._accumulate", folded_halves, "Vector.weigh"),
    Mutant(CIRCLE, "Vector.inverses", modular_operation),
    Mutant(CIRCLE, "Columns.weighQuotient", final_mod),
    Mutant(CIRCLE, "Columns.weighQuotient", range_check),
    Mutant(CIRCLE, "Points.locate", offset),
    Mutant(CIRCLE, "Folds._fold", modular_operation, "Folds.fold"),
    Mutant("circle-stark precompiles", "Folds._pair", modular_operation, "Folds.fold"),
    Mutant(CIRCLE, "DeepLib._fractions", subtraction_of_p),
    Mutant(AIR, "Each.add", subtraction_of_p),
    Mutant(AIR, "Each.sub", offset),
    Mutant(AIR, "Each.shift", modular_operation),
    Mutant(AIR, "Each.cube", subtraction_of_p),
    Mutant(AIR, "Kernels.multiply", final_mod),
    Mutant(AIR, "Sumcheck._differences", subtraction_of_p),
    Mutant(AIR, "Sumcheck._newton", subtraction_of_p),
]


def sites(program: Program, function: str, kind: Kind) -> list[tuple[Node, Node]]:
    """Each node of the kind in the function, and what takes its place."""
    nodes = [n for f in program.functions[function] for block in census.blocks(f) for n in block]
    nodes.sort(key=lambda node: int(node["src"].split(":")[0]))
    return [(node, new) for node in nodes if (new := kind(node))]


@contextmanager
def replaced(node: Node, new: Node) -> Iterator[None]:
    old, new = dict(node), dict(new)
    node.clear()
    node.update(new)
    try:
        yield
    finally:
        node.clear()
        node.update(old)


def survives(program: Program, mutant: Mutant) -> str | None:
    """Why the mutant does not fail with an overflow, if it does not."""
    name = mutant.contract or mutant.function
    contract = find(name)
    found = sites(program, mutant.function, mutant.kind) if name in program.functions else []
    if contract is None or not -len(found) <= mutant.which < len(found):
        return "there is no such reduction or contract; update mutants.py"
    with replaced(*found[mutant.which]):
        try:
            prove(program, name, contract, Coverage())
        except Overflow:
            return None
        except Violation as violation:
            return f"it fails for another reason: {violation}"
    return "the check still passes"
