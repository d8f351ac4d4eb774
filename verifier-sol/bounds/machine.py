"""The state of a run, and the opcodes that touch it."""

from __future__ import annotations

from collections.abc import Callable

from forms import Violation
from memory import ZERO, Memory
from opcodes import CONCRETE, UNKNOWN, Opcodes, known
from shapes import coefficients, cover, instance, require
from words import Value, Word, assemble

Variables = dict[str, Value]

FREE_POINTER = 0x40
EMPTY_ARRAY = 0x60
CALLDATA_SIZE = 1 << 21
MODEXP = 5
# The most entries of a table that data may choose from.
MAX_ENTRIES = 256


class Revert(Exception):
    """The run reverts for all values of its inputs."""


class Machine:
    """Addresses, lengths and counters are known numbers. Field values are words of lanes."""

    def __init__(self, prime: int, degree: int, field_id: int) -> None:
        self.opcodes = Opcodes(prime, degree)
        self.memory, self.calldata = Memory(self.opcodes), Memory(self.opcodes)
        self.memory.store(FREE_POINTER, 0x80)
        self.memory.store(EMPTY_ARRAY, 0)
        # The degree for the identifiers of the field and of its base field.
        self.degrees = {field_id: degree, field_id & 0xFF00 | 1: 1}
        self.returned = 0
        # Whether loops get invariants. Those that have one, and those that need one and ran too
        # short.
        self.inductive = True
        self.closed: set[str] = set()
        self.unclosed: set[str] = set()
        # The source range of each Yul call that has run.
        self.reached: set[str] = set()
        # Called before each round of a Solidity loop.
        self.each_round: Callable[[], None] = lambda: None

    def allocate(self, size: int) -> int:
        address = known(self.memory.load(FREE_POINTER), "the free memory pointer")
        self.memory.store(FREE_POINTER, address + (size + 31) // 32 * 32)
        return address

    def execute(self, name: str, arguments: list[Value]) -> Value:
        """One Yul builtin. One without a result gives 0."""
        if name in CONCRETE:
            return self.opcodes.apply(name, *arguments)
        match name, arguments:
            case "mload", [int(address)]:
                return self.memory.load(address)
            case "mload", [Word() as address]:
                return self._look_up(address)
            case "mstore", [int(address), value]:
                self.memory.store(address, value)
            case "mcopy", [int(to), int(source), int(size)]:
                self.memory.write(to, self.memory.read(source, size))
            case "calldataload", [int(address)]:
                return self.calldata.load(address)
            case "calldatacopy", [int(to), int(source), int(size)]:
                past = source >= CALLDATA_SIZE
                self.memory.write(to, [ZERO] * size if past else self.calldata.read(source, size))
            case "calldatasize", []:
                return CALLDATA_SIZE
            case "returndatasize", []:
                return self.returned
            case "keccak256" | "gas", _:
                return self.opcodes.anything()
            case "staticcall", [_, int(target), int(source), int(size), int(to), int(room)]:
                return self._call(target, source, size, to, room)
            case _:
                raise Violation(f"the checker has no rule for this use of `{name}`")
        return 0

    def _look_up(self, address: Word) -> Value:
        """Any entry of a table of coefficients that the address can reach."""
        lanes, layout = self.opcodes, self.opcodes.layout(address)
        stride = 1 << min((position for position, _, _ in layout.fields), default=0)
        low, high = lanes.span(address)
        if high - low >= stride * MAX_ENTRIES:
            raise Violation("an address depends on the data, and is not within a small table")
        columns = []
        for i in range(8):
            cells = [self.memory.read(at + 4 * i, 4) for at in range(low, high + 1, stride)]
            words = [self.memory.join(cell) for cell in cells]
            numbers = [word >> 224 for word in words if isinstance(word, int)]
            if len(numbers) == len(words):
                columns.append((224 - 32 * i, lanes.free(*cover([(n, n) for n in numbers]))))
            else:
                columns.append((224 - 32 * i, lanes.junk(0, (1 << 32) - 1)))
        return assemble(columns)

    def _call(self, target: int, source: int, size: int, to: int, room: int) -> int:
        """A precompile must be given canonical coefficients, and returns canonical elements."""
        lanes, memory = self.opcodes, self.memory
        if target == MODEXP:
            lanes.require_exact(lanes.number(memory.load(source + 0x60)), "the base of a power")
            shape = {0: (0, known(memory.load(source + 0xA0), "a modulus") - 1)}
        else:
            for at in range(0, size, 32):
                word = memory.join(memory.read(source + at, min(32, size - at)))
                if not lanes.careless:
                    require(lanes, word, coefficients(lanes.prime, 8), "the input of a precompile")
                elif word is not UNKNOWN and any(
                    lanes.bits(word, i, i + 32).range[0] >= lanes.prime for i in range(0, 256, 32)
                ):
                    return 0
            header = memory.join(memory.read(source, 4))
            field_id = header >> 240 if isinstance(header, int) else 0
            shape = coefficients(lanes.prime, self.degrees.get(field_id, lanes.degree))
        for at in range(to, to + room, 32):
            memory.store(at, instance(lanes, shape))
        self.returned = room
        return 1
