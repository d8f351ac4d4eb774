"""Reference implementation of the small-field extension precompiles. It is plain, not fast."""

from collections.abc import Iterable
from functools import reduce
from math import ceil

Element = list[int]  # Coefficients in ascending degree.

QM31 = 0x0204
# For each field id, p and X^k in terms of lower powers. QM31 is built over CM31 instead.
FIELDS: dict[int, tuple[int, list[int]]] = {
    # generated: python-fields
    0x0001: (0x7F000001, []),  # koalabear
    0x0004: (0x7F000001, [3]),  # koalabear-ext4
    0x0005: (0x7F000001, [1, 0, -1]),  # koalabear-ext5
    0x0008: (0x7F000001, [3]),  # koalabear-ext8
    0x0101: (0x78000001, []),  # babybear
    0x0104: (0x78000001, [11]),  # babybear-ext4
    0x0105: (0x78000001, [2]),  # babybear-ext5
    0x0108: (0x78000001, [11]),  # babybear-ext8
    0x0201: (0x7FFFFFFF, []),  # m31
    0x0202: (0x7FFFFFFF, [-1]),  # cm31
    0x0204: (0x7FFFFFFF, []),  # qm31
    # end generated
}
# For each operation, flags and degree: base, item, row and cell. Eighths are exact in a float.
PRICES: dict[tuple[str, tuple[int, ...]], dict[int, tuple[float, float, float, float]]] = {
    # generated: python-prices
    ("MAT_VEC", (0,)): {
        1: (29, 3, 3, 0.5),
        2: (29, 3, 3, 2.125),
        4: (29, 3, 3, 4.875),
        5: (30, 3, 3, 5.75),
        8: (31, 3, 3, 11.875),
    },
    ("MAT_VEC", (1,)): {
        1: (29, 3, 3, 0.375),
        2: (29, 3, 3, 0.5),
        4: (29, 3, 3.375, 1),
        5: (29, 3, 3.75, 1),
        8: (29, 3, 4.625, 1.25),
    },
    ("MAT_VEC", (2,)): {
        1: (33, 1.875, 3, 0.5),
        2: (31, 2.375, 3, 2.125),
        4: (26, 5.25, 3, 4.875),
        5: (30, 6.25, 3, 5.75),
        8: (23, 12.5, 3, 11.875),
    },
    ("MAT_VEC", (3,)): {
        1: (33, 1.875, 3, 0.375),
        2: (32, 2.5, 3, 0.5),
        4: (29, 5.375, 3.75, 1),
        5: (28, 6.375, 4.25, 0.875),
        8: (23, 12.375, 5.125, 1.25),
    },
    ("POLY_EVAL", (0, 2)): {
        1: (31, 3, 3, 0.875),
        2: (31, 3, 3, 1.625),
        4: (32, 3, 3.375, 3.625),
        5: (32, 3, 3.5, 5.625),
        8: (32, 3, 4.125, 9.875),
    },
    ("POLY_EVAL", (1, 3)): {
        1: (31, 3, 3, 0.875),
        2: (31, 3, 3, 0.875),
        4: (31, 3, 3, 2.25),
        5: (32, 3, 3, 2.25),
        8: (30, 3, 3.5, 2.75),
    },
    ("TENSOR_PROD", (0,)): {
        1: (32, 6, 3, 1.75),
        2: (30, 6, 3.125, 3.375),
        4: (29, 6, 3.875, 10.625),
        5: (29, 6, 4.125, 12.5),
        8: (29, 6, 5.875, 29.375),
    },
    ("TENSOR_PROD", (1,)): {
        1: (32, 6, 3, 1.75),
        2: (32, 6, 3, 2.5),
        4: (30, 6, 3, 5.375),
        5: (31, 6, 3, 7.125),
        8: (31, 6, 3.5, 12.625),
    },
    ("MUL_EACH", (0,)): {
        1: (21, 6, 0, 0),
        2: (21, 6, 0, 0),
        4: (21, 7.75, 0, 0),
        5: (21, 8.625, 0, 0),
        8: (21, 14.75, 0, 0),
    },
    ("INV_BATCH", (0,)): {
        1: (52, 6.25, 0, 0),
        2: (57, 7.75, 0, 0),
        4: (80, 14.625, 0, 0),
        5: (98, 19, 0, 0),
        8: (214, 33.125, 0, 0),
    },
    # end generated
}


class Halt(Exception):
    """The call fails and consumes all its gas."""


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise Halt(reason)


class Field:
    def __init__(self, field_id: int) -> None:
        require(field_id in FIELDS, "unsupported field")
        self.id, self.k = field_id, field_id & 0xFF
        self.p, self.top_power = FIELDS[field_id]
        self.zero, self.one = [0] * self.k, [1] + [0] * (self.k - 1)

    def decode(self, data: bytes) -> Element:
        """Reads a word, a packed element or a base value."""
        c = [int.from_bytes(data[i : i + 4], "big") for i in range(0, 32, 4)]
        require(max(c) < self.p and not any(c[self.k :]), "non-canonical operand")
        return c[: self.k]

    def add(self, a: Element, b: Element) -> Element:
        return [(x + y) % self.p for x, y in zip(a, b, strict=True)]

    def mul(self, a: Element, b: Element) -> Element:
        if self.id == QM31:
            cm31 = Field(0x0202)
            low = cm31.dot([a[:2], cm31.mul(a[2:], [2, 1])], [b[:2], b[2:]])
            return low + cm31.dot([a[:2], a[2:]], [b[2:], b[:2]])
        c = [0] * (2 * self.k - 1)
        for i, x in enumerate(a):
            for j, y in enumerate(b):
                c[i + j] += x * y
        for i in reversed(range(self.k, len(c))):
            for j, w in enumerate(self.top_power):
                c[i - self.k + j] += c[i] * w
        return [x % self.p for x in c[: self.k]]

    def dot(self, a: Iterable[Element], b: Iterable[Element]) -> Element:
        return reduce(self.add, map(self.mul, a, b), self.zero)

    def inverse(self, a: Element) -> Element:
        require(any(a), "zero has no inverse")
        power = self.one
        for bit in f"{self.p**self.k - 2:b}":
            power = self.mul(self.mul(power, power), a if bit == "1" else self.one)
        return power


def mul_each(f: Field, flags: int, head: list[Element], tail: list[Element]) -> list[Element]:
    return list(map(f.mul, head[::2], head[1::2]))


def mat_vec(f: Field, flags: int, head: list[Element], tail: list[Element]) -> list[Element]:
    v = head
    if flags & 2:
        v = [f.one]
        for z in head:
            v = [f.mul(e, t) for e in v for t in (f.add(f.one, [-c for c in z]), z)]
    return [f.dot(tail[i : i + len(v)], v) for i in range(0, len(tail), len(v))]


def poly_eval(f: Field, flags: int, head: list[Element], tail: list[Element]) -> list[Element]:
    def at(x: Element) -> Element:
        return reduce(lambda value, c: f.add(f.mul(value, x), c), reversed(head), f.zero)

    return list(map(at, tail))


def tensor_prod(f: Field, flags: int, head: list[Element], tail: list[Element]) -> list[Element]:
    def at(x: Element) -> Element:
        product = f.one
        for a, b in zip(head[::2], head[1::2], strict=True):
            product, x = f.mul(product, f.add(a, f.mul(b, x))), f.mul(x, x)
        return product

    return list(map(at, tail))


def inv_batch(f: Field, flags: int, head: list[Element], tail: list[Element]) -> list[Element]:
    return list(map(f.inverse, head))


# The name, the valid flags and the function at each address.
PRECOMPILES = {
    # generated: python-addresses
    0x0F03: ("MAT_VEC", (0, 1, 2, 3), mat_vec),
    0x0F04: ("POLY_EVAL", (0, 1, 2, 3), poly_eval),
    0x0F05: ("TENSOR_PROD", (0, 1), tensor_prod),
    0x0F06: ("MUL_EACH", (0,), mul_each),
    0x0F07: ("INV_BATCH", (0,), inv_batch),
    # end generated
}


def layout(name: str, k: int, n: int, flags: int) -> tuple[int, list[int], list[int]]:
    """The width, the sizes of the operands before the rows, and those of one row."""
    point = 4 if flags & 1 else 32
    if name == "MAT_VEC":
        require(n <= 10 if flags & 2 else n >= 1, "size out of range")
        width = 2**n if flags & 2 else n
        return width, [32] * n, [4 if flags & 1 else 4 * k] * width
    if name == "POLY_EVAL":
        return n, [4 * k if flags & 2 else 32] * n, [point]
    if name == "TENSOR_PROD":
        require(n <= 64, "size out of range")
        return n, [32] * 2 * n, [point]
    return n, [32] * (n if name == "INV_BATCH" else 2 * n), []


def call(address: int, data: bytes, gas_limit: int) -> tuple[bytes, int]:
    """Returns the output and the gas used, or raises Halt."""
    name, valid_flags, compute = PRECOMPILES[address]
    require(len(data) >= 8, "invalid input length")
    f = Field(int.from_bytes(data[:2], "big"))
    n, flags = int.from_bytes(data[2:4], "big"), int.from_bytes(data[4:8], "big")
    require(flags in valid_flags, "unsupported flags")
    require(n <= 1024, "size out of range")
    data = data[8:]

    w, head, row = layout(name, f.k, n, flags)
    m = max(len(data) - sum(head), 0) // sum(row) if row else 0
    require(len(data) == sum(head) + m * sum(row), "invalid input length")
    require(m <= 1024 and w * m <= 65536, "size out of range")

    prices = next(p for (op, served), p in PRICES.items() if op == name and flags in served)
    base, per_item, per_row, per_cell = prices[f.k]
    gas = ceil(base + per_item * w + per_row * m + per_cell * w * m)
    require(gas <= gas_limit, "out of gas")

    operands, at = [], 0
    for size in head + row * m:
        operands.append(f.decode(data[at : at + size]))
        at += size
    results = compute(f, flags, operands[: len(head)], operands[len(head) :])
    words = (b"".join(c.to_bytes(4, "big") for c in r).ljust(32, b"\0") for r in results)
    return b"".join(words), gas
