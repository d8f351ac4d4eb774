"""Runs the Solidity around the assembly blocks, so that a table's reader sees what its writer
wrote.
"""

from __future__ import annotations

from typing import NamedTuple

import loops
from forms import Violation
from machine import EMPTY_ARRAY, Machine, Revert, Variables
from opcodes import known
from program import Definition, Node, Program
from words import Value
from yul import Flow, Yul, literal

OPERATORS = {
    **{"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod", "**": "exp"},
    **{"&": "and", "|": "or", "^": "xor", "<": "lt", ">": "gt", "==": "eq"},
}
NEGATED = {"!=": "eq", ">=": "lt", "<=": "gt"}
SHIFTS = {"<<": "shl", ">>": "shr"}
# The types that are a whole word, so that a conversion between them changes nothing.
WORDS = ("uint256", "bytes32", "bool", "Ext")
# Its sums grow with each level, so no invariant holds. Its contract runs the most levels that it
# takes.
UNROLLED = "Chains.fold"


class Typed(NamedTuple):
    value: Value
    type: str = "uint256"


class Interpreter:
    """What the functions of one run share."""

    def __init__(self, program: Program, machine: Machine) -> None:
        self.program, self.machine = program, machine
        self._constants: dict[str, Typed] = {}

    def constant(self, name: str, library: str = "") -> Typed:
        constants = self.program.constants
        definition = constants.get(f"{library}.{name}") or constants.get(name)
        if definition is None or not definition.node["constant"]:
            raise Violation(f"`{name}` is not a constant")
        if definition.name in self._constants:
            return self._constants[definition.name]
        value = Frame(self, definition.library).value(definition.node["value"])
        typed = Typed(value, self.type(definition.node))
        # Each use of a string of bytes copies it into memory.
        if typed.type != "bytes":
            self._constants[definition.name] = typed
        return typed

    def type(self, declaration: Node, library: str = "") -> str:
        """Such as `Ext[]`, `Constraint[4]` or `bytes calldata`."""
        node = declaration.get("typeName", declaration)
        if node["nodeType"] == "ArrayTypeName":
            length = Frame(self, library).value(node["length"]) if node.get("length") else ""
            name = f"{self.type(node['baseType'], library)}[{length}]"
        else:
            name = node.get("pathNode", node)["name"]
        return f"{name} calldata" if declaration.get("storageLocation") == "calldata" else name

    def members(self, kind: str) -> dict[str, str]:
        """The type of each word of a struct or of an array of fixed length."""
        if kind in self.program.structs:
            members = self.program.structs[kind].node["members"]
            return {member["name"]: self.type(member) for member in members}
        item, _, length = kind.removesuffix("]").rpartition("[")
        return {str(i): item for i in range(int(length))} if item and length.isdigit() else {}

    def record(self, words: list[Value]) -> int:
        """The address of a copy of `words`."""
        address = self.machine.allocate(32 * len(words))
        for i, word in enumerate(words):
            self.machine.memory.store(address + 32 * i, word)
        return address

    def zero(self, kind: str) -> Value:
        if members := self.members(kind):
            return self.record([self.zero(member) for member in members.values()])
        if kind not in WORDS and kind != "bytes" and not kind.endswith("[]"):
            raise Violation(f"the checker has no rule for the type {kind}")
        return 0 if kind in WORDS else EMPTY_ARRAY

    def call(self, function: Definition, arguments: list[Value]) -> list[Typed]:
        if function.node["modifiers"]:
            raise Violation("the checker has no rule for modifiers")
        frame = Frame(self, function.library)
        frame.unrolled = function.name == UNROLLED
        for parameter, argument in zip(function.parameters, arguments, strict=True):
            frame.declare(parameter, argument)
        frame.results = [frame.declare(result, None) for result in function.results]
        frame.statement(function.node["body"])
        named = self.machine.opcodes.named
        return [Typed(named(frame.variables[name]), frame.types[name]) for name in frame.results]


class Frame:
    """One call of a function. A calldata slice is the address of its offset and its length."""

    def __init__(self, interpreter: Interpreter, library: str) -> None:
        self.interpreter, self.library = interpreter, library
        self.machine = interpreter.machine
        self.variables: Variables = {}
        self.types: dict[str, str] = {}
        self.results: list[str] = []
        self.unrolled = False

    def declare(self, declaration: Node, value: Value | None) -> str:
        name: str = declaration["name"] or declaration["src"]
        kind = self.interpreter.type(declaration, self.library)
        if name in self.variables:
            raise Violation(f"`{name}` hides another variable")
        self.types[name] = kind
        self.variables[name] = value = self.interpreter.zero(kind) if value is None else value
        if kind.endswith(" calldata"):
            for i, part in enumerate(("offset", "length")):
                word = self.machine.memory.load(known(value, "a slice") + 32 * i)
                self.variables[f"{name}.{part}"] = word
        return name

    def statement(self, node: Node) -> Flow:
        self.machine.opcodes.place = node["src"]
        match node["nodeType"]:
            case "Block" | "UncheckedBlock" | "ForStatement" | "WhileStatement":
                outer = len(self.variables)
                flow = self._block(node) if "statements" in node else self._loop(node)
                while len(self.variables) > outer:
                    self.variables.popitem()
                return flow
            case "InlineAssembly":
                Yul(self.machine, self.variables, self._constant).block(node["AST"])
            case "VariableDeclarationStatement":
                given = self._values(node["initialValue"]) if node.get("initialValue") else []
                for i, declaration in enumerate(node["declarations"]):
                    if declaration:
                        self.declare(declaration, given[i].value if given else None)
            case "ExpressionStatement":
                self._values(node["expression"])
            case "IfStatement":
                return self._if(node)
            case "Return":
                if node.get("expression"):
                    values = [typed.value for typed in self._values(node["expression"])]
                    self.variables.update(zip(self.results, values, strict=True))
                return Flow.RETURN
            case "Break":
                return Flow.BREAK
            case "Continue":
                return Flow.CONTINUE
            case "RevertStatement":
                raise Revert
            case kind:
                raise Violation(f"the checker has no rule for {kind}")
        return Flow.NEXT

    def _constant(self, name: str) -> Value:
        return self.interpreter.constant(name, self.library).value

    def _block(self, node: Node) -> Flow:
        for statement in node["statements"]:
            if (flow := self.statement(statement)) is not Flow.NEXT:
                return flow
        return Flow.NEXT

    def _if(self, node: Node) -> Flow:
        condition, branch = self.value(node["condition"]), node["trueBody"]
        # A run that reverts has no result to bound.
        if not isinstance(condition, int) and branch["nodeType"] == "RevertStatement":
            condition = 0
        branch = branch if known(condition, "a branch") else node.get("falseBody")
        return self.statement(branch) if branch else Flow.NEXT

    def _loop(self, node: Node) -> Flow:
        flow = Flow.NEXT

        def test() -> bool:
            return known(self.value(node["condition"]), "a loop's end") != 0

        def body() -> bool:
            nonlocal flow
            self.machine.each_round()
            flow = self.statement(node["body"])
            if flow in (Flow.BREAK, Flow.RETURN):
                return False
            if node.get("loopExpression"):
                self.statement(node["loopExpression"])
            return True

        if node.get("initializationExpression"):
            self.statement(node["initializationExpression"])
        self.machine.opcodes.place = node["src"]
        if self.unrolled:
            while test() and body():
                pass
        else:
            loops.run(self.machine, self.variables, test, body)
        return flow if flow is Flow.RETURN else Flow.NEXT

    def value(self, node: Node) -> Value:
        return self._typed(node).value

    def _values(self, node: Node) -> list[Typed]:
        match node["nodeType"]:
            case "FunctionCall":
                return self._call(node)
            case "TupleExpression" if not node["isInlineArray"]:
                return [self._typed(component) for component in node["components"]]
            case "Assignment" if node["leftHandSide"]["nodeType"] == "TupleExpression":
                targets = node["leftHandSide"]["components"]
                for target, typed in zip(targets, self._values(node["rightHandSide"]), strict=True):
                    if target:
                        self._assign(target, typed.value)
                return []
        return [self._typed(node)]

    def _typed(self, node: Node) -> Typed:
        match node["nodeType"]:
            case "Literal" if node["kind"] == "hexString":
                data = bytes.fromhex(node["hexValue"])
                words = [data[i : i + 32].ljust(32, b"\0") for i in range(0, len(data), 32)]
                numbers = [int.from_bytes(word, "big") for word in words]
                return Typed(self.interpreter.record([len(data), *numbers]), "bytes")
            case "Literal":
                return Typed(literal(node))
            case "Identifier" if node["name"] in self.variables:
                return Typed(self.variables[node["name"]], self.types[node["name"]])
            case "Identifier":
                return self.interpreter.constant(node["name"], self.library)
            case "MemberAccess" if self._library(node["expression"]):
                return self.interpreter.constant(node["memberName"], node["expression"]["name"])
            case "MemberAccess" | "IndexAccess":
                address, kind = self._address(node)
                return Typed(self.machine.memory.load(address), kind)
            case "Conditional":
                chosen = known(self.value(node["condition"]), "a branch")
                return self._typed(node["trueExpression" if chosen else "falseExpression"])
            case "UnaryOperation":
                return Typed(self._unary(node))
            case "BinaryOperation":
                left = self.value(node["leftExpression"])
                return Typed(self._binary(node["operator"], left, node["rightExpression"]))
            case "Assignment":
                target, operator = node["leftHandSide"], node["operator"].removesuffix("=")
                if operator:
                    typed = Typed(self._binary(operator, self.value(target), node["rightHandSide"]))
                else:
                    typed = self._typed(node["rightHandSide"])
                self._assign(target, typed.value)
                return typed
            case "FunctionCall" | "TupleExpression" if not node.get("isInlineArray"):
                return self._values(node)[0]
        raise Violation(f"the checker has no rule for {node['nodeType']}")

    def _unary(self, node: Node) -> Value:
        apply, old = self.machine.opcodes.apply, self.value(node["subExpression"])
        name = {"!": "iszero", "~": "not", "++": "add", "--": "sub"}.get(node["operator"])
        if name is None:
            raise Violation(f"the checker has no rule for `{node['operator']}`")
        if name in ("iszero", "not"):
            return apply(name, old)
        new = apply(name, old, 1)
        self._assign(node["subExpression"], new)
        return new if node["prefix"] else old

    def _binary(self, operator: str, left: Value, right: Node) -> Value:
        """Checked arithmetic is taken to wrap, which covers the runs that do not revert."""
        apply = self.machine.opcodes.apply
        if operator in ("&&", "||"):
            if left == int(operator == "||"):
                return left
            return apply("or" if operator == "||" else "and", left, self.value(right))
        if operator in SHIFTS:
            return apply(SHIFTS[operator], self.value(right), left)
        if operator in NEGATED:
            return apply("iszero", apply(NEGATED[operator], left, self.value(right)))
        return apply(OPERATORS[operator], left, self.value(right))

    def _assign(self, target: Node, value: Value) -> None:
        if target["nodeType"] == "Identifier":
            self.variables[target["name"]] = value
        else:
            self.machine.memory.store(self._address(target)[0], value)

    def _address(self, node: Node) -> tuple[int, str]:
        """Where a member or an item lies, and its type."""
        value, kind = self._typed(node.get("expression") or node["baseExpression"])
        base, members = known(value, "an address"), self.interpreter.members(kind)
        name = node.get("memberName") or str(known(self.value(node["indexExpression"]), "an index"))
        if name in members:
            return base + 32 * list(members).index(name), members[name]
        if name == "length" and not members:
            return base + 32 * kind.endswith(" calldata"), "uint256"
        if name.isdigit() and kind.endswith("[]"):
            return base + 32 + 32 * int(name), kind.removesuffix("[]")
        raise Violation(f"the checker has no rule for `{name}` of {kind}")

    def _library(self, node: Node) -> bool:
        return (
            node["nodeType"] == "Identifier" and node["name"] in self.interpreter.program.libraries
        )

    def _call(self, node: Node) -> list[Typed]:
        callee, program = node["expression"], self.interpreter.program
        name, owner = callee.get("memberName") or callee.get("name"), callee.get("expression")
        attached = owner and not self._library(owner) and owner.get("name") != "Ext"
        arguments = [self._typed(each) for each in [owner] * bool(attached) + node["arguments"]]
        values = [argument.value for argument in arguments]
        if node["names"]:
            raise Violation("the checker has no rule for named arguments")
        if attached:
            names = [f"{library}.{name}" for library in program.attached]
        elif name in ("wrap", "unwrap"):
            return [Typed(values[0], "Ext" if name == "wrap" else "uint256")]
        elif name in ("addmod", "mulmod"):
            return [Typed(self.machine.opcodes.apply(name, *values))]
        elif name in ("assert", "require"):
            return []
        elif name in program.structs:
            return [Typed(self.interpreter.record(values), name)]
        elif "typeName" in callee:
            return [self._make(callee, values[0])]
        else:
            names = [f"{owner['name'] if owner else self.library}.{name}", name]
        found = [
            function
            for each in names
            for function in program.functions.get(each, [])
            if len(function.parameters) == len(arguments)
            and (not attached or self.interpreter.type(function.parameters[0]) == arguments[0].type)
        ]
        if len(found) != 1:
            raise Violation(f"{len(found)} functions fit this call of `{name}`")
        return self.interpreter.call(found[0], values)

    def _make(self, callee: Node, value: Value) -> Typed:
        """A conversion, or a new array."""
        kind = self.interpreter.type(callee, self.library)
        if callee["nodeType"] == "NewExpression" and kind.endswith("[]"):
            items = [self.interpreter.zero(kind[:-2]) for _ in range(known(value, "a length"))]
            return Typed(self.interpreter.record([value, *items]), kind)
        if kind not in WORDS:
            raise Violation(f"the checker has no rule for a conversion to {kind}")
        return Typed(value, kind)
