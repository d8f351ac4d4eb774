"""Every assembly block that computes must have run under a contract, or be listed here."""

from __future__ import annotations

from collections.abc import Iterator

from program import Definition, Node, Program, walk
from proof import Coverage

REDUCTIONS = {"mod", "addmod", "mulmod", "smod"}
ARITHMETIC = {"add", "sub", "mul", "div", "sdiv", "exp", "shl", *REDUCTIONS}
# A block that names one of these handles field values, whatever the list says.
FIELD_CONSTANTS = {"P", "EACH_P", "EACH_BIAS", "WORD_BIAS", "HALF_LANES", "LANE_P", "LANE_MODULUS"}

# For each function, how many of its blocks compute on no field value, and what they compute.
EXEMPT = {
    "Arguments.checkBytes": (1, "calldata offsets"),
    "Arguments.checkWords": (1, "calldata offsets"),
    "Arguments.word": (1, "a calldata offset"),
    "ExtArray.equals": (1, "a size"),
    "ExtArray.pick": (1, "addresses of items that it copies"),
    "Kernels.evaluate": (1, "an address"),
    "Kernels.start": (1, "an address"),
    "Layers._climb": (1, "addresses and levels of digests"),
    "Layers.check": (1, "addresses of digests"),
    "Machine._gather": (1, "addresses of slots that it copies"),
    "Merkle._climb": (1, "addresses and index bits"),
    "Queries.sort": (1, "addresses and indices"),
    "Reduction._pack": (1, "addresses of items that it copies"),
    "TranscriptLib._hash": (1, "addresses"),
    "TranscriptLib._read": (1, "the cursor"),
    "TranscriptLib.drawIndices": (1, "addresses and index bits"),
    "TranscriptLib.finish": (1, "a calldata offset"),
    "TranscriptLib.observe": (1, "addresses"),
    "TranscriptLib.readByte": (1, "the cursor"),
    "TranscriptLib.readElement": (1, "the cursor"),
    "TranscriptLib.start": (1, "addresses"),
}


def blocks(function: Definition) -> Iterator[list[Node]]:
    """The nodes of each assembly block."""
    for node in walk(function.node):
        if node["nodeType"] == "InlineAssembly":
            yield list(walk(node))


def faults(program: Program, function: Definition, coverage: Coverage) -> Iterator[str]:
    """What of the function is neither checked nor exempt."""
    allowed, _ = EXEMPT.get(function.name, (0, ""))
    for nodes in blocks(function):
        for node in nodes:
            if node["src"] in coverage.unclosed - coverage.closed:
                yield f"{program.locate(node['src'])}: no contract gives this loop a second round"
        missed = [
            node
            for node in nodes
            if node["nodeType"] == "YulFunctionCall"
            and node["functionName"]["name"] in ARITHMETIC
            and node["src"] not in coverage.reached
        ]
        names = {node.get("name") for node in nodes}
        if missed and allowed and not names & (REDUCTIONS | FIELD_CONSTANTS):
            allowed -= 1
        elif missed:
            yield (
                f"{program.locate(missed[0]['src'])}: no contract reaches this arithmetic of "
                f"`{function.name}`; add one to contracts.py, or a reason to census.py"
            )
