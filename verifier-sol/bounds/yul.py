"""Runs an assembly block."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto

import loops
from forms import Violation
from machine import Machine, Variables
from opcodes import UNKNOWN, known
from program import Node
from shapes import hull, instance
from words import Value


class Flow(Enum):
    """How a statement ends."""

    NEXT = auto()
    BREAK = auto()
    CONTINUE = auto()
    RETURN = auto()


def literal(node: Node) -> int:
    if node["kind"] == "bool":
        return int(node["value"] == "true")
    if node["kind"] != "number" or node.get("subdenomination"):
        raise Violation("the checker has no rule for this literal")
    return int(node["value"], 0)


class Yul:
    """Shares `variables` with the Solidity function around the block."""

    def __init__(
        self, machine: Machine, variables: Variables, constant: Callable[[str], Value]
    ) -> None:
        self.machine, self.variables, self.constant = machine, variables, constant

    def block(self, node: Node) -> Flow:
        outer = len(self.variables)
        flow = self._statements(node)
        self._leave(outer)
        return flow

    def _leave(self, outer: int) -> None:
        while len(self.variables) > outer:
            self.variables.popitem()

    def _statements(self, node: Node) -> Flow:
        for statement in node["statements"]:
            if (flow := self._statement(statement)) is not Flow.NEXT:
                return flow
        return Flow.NEXT

    def _statement(self, node: Node) -> Flow:
        match node["nodeType"]:
            case "YulVariableDeclaration" | "YulAssignment":
                value = self._value(node["value"]) if node.get("value") else 0
                for variable in node.get("variables") or node["variableNames"]:
                    self.variables[variable["name"]] = value
            case "YulExpressionStatement":
                self._value(node["expression"])
            case "YulBlock":
                return self.block(node)
            case "YulIf":
                return self._if(node)
            case "YulSwitch":
                chosen = known(self._value(node["expression"]), "a switch")
                for case in node["cases"]:
                    if case["value"] == "default" or literal(case["value"]) == chosen:
                        return self.block(case["body"])
            case "YulForLoop":
                self._for(node)
            case "YulBreak":
                return Flow.BREAK
            case "YulContinue":
                return Flow.CONTINUE
            case kind:
                raise Violation(f"the checker has no rule for {kind}")
        return Flow.NEXT

    def _if(self, node: Node) -> Flow:
        condition = self._value(node["condition"])
        if isinstance(condition, int):
            return self.block(node["body"]) if condition else Flow.NEXT
        lanes, memory = self.machine.opcodes, self.machine.memory
        skipped, content = dict(self.variables), list(memory.bytes)
        if self.block(node["body"]) is not Flow.NEXT or memory.bytes[: len(content)] != content:
            raise Violation("a branch on the data does more than set variables")
        for name, value in skipped.items():
            if self.variables[name] is not value:
                self.variables[name] = instance(lanes, hull(lanes, [value, self.variables[name]]))
        return Flow.NEXT

    def _for(self, node: Node) -> None:
        def test() -> bool:
            return known(self._value(node["condition"]), "a loop's end") != 0

        def body() -> bool:
            return self.block(node["body"]) is not Flow.BREAK and bool(self.block(node["post"]))

        outer = len(self.variables)
        self._statements(node["pre"])
        self.machine.opcodes.place = node["src"]
        loops.run(self.machine, self.variables, test, body)
        self._leave(outer)

    def _value(self, node: Node) -> Value:
        kind = node["nodeType"]
        if kind == "YulIdentifier":
            value = self.variables.get(node["name"])
            return self.constant(node["name"]) if value is None else value
        if kind == "YulLiteral":
            return literal(node)
        name: str = node["functionName"]["name"]
        arguments: list[Value] = []
        # Yul evaluates from the right.
        for argument in reversed(node["arguments"]):
            arguments.insert(0, self._value(argument))
            if arguments[0] is UNKNOWN and name in ("add", "mul"):
                return UNKNOWN
        self.machine.opcodes.place = node["src"]
        self.machine.reached.add(node["src"])
        return self.machine.execute(name, arguments)
