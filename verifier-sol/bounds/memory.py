"""Bytes at known addresses, each a byte of some word of lanes."""

from __future__ import annotations

from forms import Violation
from opcodes import UNKNOWN, Opcodes
from words import Value

# A word and the index of one of its bytes, or nothing for a byte that was never written.
Byte = tuple[Value, int] | None

ZERO: Byte = (0, 0)
# No contract needs more, so a higher address is a wrong one.
LIMIT = 1 << 22


class Memory:
    """Memory or calldata. What was never written is junk."""

    def __init__(self, opcodes: Opcodes) -> None:
        self.opcodes = opcodes
        self.bytes: list[Byte] = []
        # Whether each access to a whole word wrote it, and its address.
        self.accesses: list[tuple[bool, int]] = []

    def read(self, address: int, size: int) -> list[Byte]:
        self._reach(address + size)
        return self.bytes[address : address + size]

    def write(self, address: int, content: list[Byte]) -> None:
        self._reach(address + len(content))
        self.bytes[address : address + len(content)] = content

    def store(self, address: int, value: Value) -> None:
        self.accesses.append((True, address))
        value = self.opcodes.settle(value)
        self.write(address, [(value, i) for i in range(32)])

    def load(self, address: int) -> Value:
        self.accesses.append((False, address))
        return self.join(self.read(address, 32))

    def join(self, content: list[Byte]) -> Value:
        """The word that starts with these bytes, and has zeros after them."""
        apply = self.opcodes.apply
        if self.opcodes.careless and not any(content):
            return UNKNOWN
        if (first := content[0]) and content == [(first[0], i) for i in range(32)]:
            return first[0]
        word: Value = 0
        start = 0
        while start < len(content):
            first, stop = content[start], start + 1
            while stop < len(content) and content[stop] == (
                first and (first[0], first[1] + stop - start)
            ):
                stop += 1
            known = first and first[0] is not UNKNOWN
            source, index = first if first and known else (self.opcodes.anything(), start)
            low = 256 - 8 * (index + stop - start)
            piece = self.opcodes.keep(source, (1 << 8 * (stop - start)) - 1 << low, low)
            word = apply("add", word, apply("shl", 256 - 8 * stop, piece))
            start = stop
        return word

    def _reach(self, end: int) -> None:
        if end > LIMIT:
            raise Violation(f"the address {end:#x} is out of range")
        self.bytes.extend([None] * (end - len(self.bytes)))
