"""The precompiles in GF(2^128), and the opcode MULFIELD. It is plain, not fast.

An element is an int below 2^128, and a sum is XOR. The EIP draft has none of this.
"""

import json
from collections.abc import Callable, Iterable
from functools import reduce
from math import ceil
from operator import xor
from pathlib import Path

Mul = Callable[[int, int], int]

PRICES = json.loads((Path(__file__).parent / "pricing.json").read_text(encoding="utf-8"))["prices"]


class Halt(Exception):
    """The call fails and consumes all its gas."""


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise Halt(reason)


def polynomial_product(a: int, b: int, modulus: int) -> int:
    product = 0
    for bit in f"{b:b}":
        product <<= 1
        product = min(product, product ^ modulus) ^ (a if bit == "1" else 0)
    return product


def ghash(a: int, b: int) -> int:
    return polynomial_product(a, b, 2**128 + 2**7 + 2**2 + 2 + 1)


def mulfield(a: int, b: int) -> int:
    """Also the opcode: of a word, only the low 128 bits count."""

    def times(u: int, v: int) -> int:
        return polynomial_product(u % 2**64, v % 2**64, 2**64 + 2**4 + 2**3 + 2 + 1)

    # a times X, where X^2 = YX + 1 and Y is 2.
    ax = (a >> 64) % 2**64 | (a % 2**64 ^ times(a >> 64, 2)) << 64
    terms = [(a, b), (ax, b >> 64)]
    return reduce(xor, (times(u, v) | times(u >> 64, v) << 64 for u, v in terms))


FIELDS: dict[int, Mul] = {0x0380: ghash, 0x0480: mulfield}


def dot(mul: Mul, a: Iterable[int], b: Iterable[int]) -> int:
    return reduce(xor, map(mul, a, b), 0)


def mac(mul: Mul, flags: int, head: list[int], tail: list[int]) -> list[int]:
    return [dot(mul, head[flags::2], head[flags + 1 :: 2]) ^ (head[0] if flags else 0)]


def lin_prod(mul: Mul, flags: int, head: list[int], tail: list[int]) -> list[int]:
    size = 2 if flags else 3
    terms = (([1] * flags + head[i : i + size]) for i in range(0, len(head), size))
    return [reduce(mul, (alpha ^ mul(beta, x) for alpha, beta, x in terms), 1)]


def mat_vec(mul: Mul, flags: int, head: list[int], tail: list[int]) -> list[int]:
    v = head
    if flags:
        v = [1]
        for z in head:
            v = [mul(e, t) for e in v for t in (1 ^ z, z)]
    return [dot(mul, tail[i : i + len(v)], v) for i in range(0, len(tail), len(v))]


def poly_eval(mul: Mul, flags: int, head: list[int], tail: list[int]) -> list[int]:
    def at(x: int) -> int:
        return reduce(lambda value, c: mul(value, x) ^ c, reversed(head), 0)

    return list(map(at, tail))


def tensor_prod(mul: Mul, flags: int, head: list[int], tail: list[int]) -> list[int]:
    def at(x: int) -> int:
        product = 1
        for a, b in zip(head[::2], head[1::2], strict=True):
            product, x = mul(product, a ^ mul(b, x)), mul(x, x)
        return product

    return list(map(at, tail))


def mul_each(mul: Mul, flags: int, head: list[int], tail: list[int]) -> list[int]:
    return list(map(mul, head[::2], head[1::2]))


def inv_batch(mul: Mul, flags: int, head: list[int], tail: list[int]) -> list[int]:
    def inverse(a: int) -> int:
        power = 1
        for _ in range(127):  # 2^128 - 2 = 2 + 4 + ... + 2^127
            a = mul(a, a)
            power = mul(power, a)
        return power

    require(all(head), "zero has no inverse")
    return list(map(inverse, head))


# The name, the valid flags and the function at each address.
PRECOMPILES = {
    0x0F01: ("MAC", (0, 1), mac),
    0x0F02: ("LIN_PROD", (0, 1), lin_prod),
    0x0F03: ("MAT_VEC", (0, 2), mat_vec),
    0x0F04: ("POLY_EVAL", (0, 2), poly_eval),
    0x0F05: ("TENSOR_PROD", (0,), tensor_prod),
    0x0F06: ("MUL_EACH", (0,), mul_each),
    0x0F07: ("INV_BATCH", (0,), inv_batch),
}


def layout(name: str, n: int, flags: int) -> tuple[int, int, int]:
    """The width, the number of elements before the rows, and the number in one row."""
    if name == "MAT_VEC":
        require(n <= 10 if flags else n >= 1, "size out of range")
        width = 2**n if flags else n
        return width, n, width
    require(name != "TENSOR_PROD" or n <= 64, "size out of range")
    heads = {"MAC": 2 * n + flags, "LIN_PROD": (3 - flags) * n, "POLY_EVAL": n, "INV_BATCH": n}
    return n, heads.get(name, 2 * n), int(name in ("POLY_EVAL", "TENSOR_PROD"))


def call(address: int, data: bytes, gas_limit: int) -> tuple[bytes, int]:
    """Returns the output and the gas used, or raises Halt."""
    name, valid_flags, compute = PRECOMPILES[address]
    require(len(data) >= 8, "invalid input length")
    field, n, flags = (int.from_bytes(part, "big") for part in (data[:2], data[2:4], data[4:8]))
    require(field in FIELDS, "unsupported field")
    require(flags in valid_flags, "unsupported flags")
    require(n <= 1024, "size out of range")

    w, head, row = layout(name, n, flags)
    m = max((len(data) - 8) // 16 - head, 0) // row if row else 0
    require(len(data) == 8 + 16 * (head + m * row), "invalid input length")
    require(m <= 1024 and w * m <= 65536, "size out of range")

    price = next(p["gas"] for p in PRICES if p["operation"] == name and flags in p["flags"])
    base, per_item, per_row, per_cell = price
    gas = ceil(base + per_item * w + per_row * m + per_cell * w * m)
    require(gas <= gas_limit, "out of gas")

    operands = [int.from_bytes(data[i : i + 16], "big") for i in range(8, len(data), 16)]
    results = compute(FIELDS[field], flags, operands[:head], operands[head:])
    return b"".join(result.to_bytes(16, "big") for result in results), gas
