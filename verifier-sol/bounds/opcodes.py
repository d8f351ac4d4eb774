"""The EVM's arithmetic on words of lanes."""

from __future__ import annotations

import operator
from collections.abc import Callable

from forms import Atom, Form, Violation, combine
from words import ONES, WORD, Lanes, Value, Word, assemble, parts, trailing_zeros

CONCRETE: dict[str, Callable[..., int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: b and a // b,
    "mod": lambda a, b: b and a % b,
    "exp": lambda a, b: pow(a, b, WORD),
    "addmod": lambda a, b, m: m and (a + b) % m,
    "mulmod": lambda a, b, m: m and a * b % m,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": operator.invert,
    "shl": lambda bits, a: a << min(bits, 256),
    "shr": lambda bits, a: a >> min(bits, 256),
    "byte": lambda i, a: a >> 248 - 8 * i & 0xFF if i < 32 else 0,
    "lt": operator.lt,
    "gt": operator.gt,
    "eq": operator.eq,
    "iszero": operator.not_,
}

# Any word, in a careless run. No rule sees it, so that it cannot cancel against itself.
UNKNOWN = Word({0: Form({Atom(0, ONES): 1})})


def known(value: Value, what: str) -> int:
    if not isinstance(value, int):
        raise Violation(f"{what} depends on the data, which the checker does not follow")
    return value


def _digits(number: int, bits: int) -> list[int]:
    """The digits nearest to zero in base 2^bits, lowest first."""
    digits = []
    while number:
        digits.append((number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1))
        number = number - digits[-1] >> bits
    return digits


class Opcodes(Lanes):
    """`apply` gives a word that covers the opcode's result for all values of the atoms."""

    def __init__(self, prime: int, degree: int) -> None:
        super().__init__(prime)
        self.degree = degree
        # Whether products and residues are junk, for a run that must revert whatever they are.
        self.careless = False

    def apply(self, name: str, *arguments: Value) -> Value:
        # A residue is data even if its operands are known, so that a loop cannot take it for a
        # counter.
        residue = name in ("mulmod", "addmod") and arguments[2] == self.prime
        if not residue and Word not in map(type, arguments):
            return CONCRETE[name](*arguments) & ONES
        if self.careless and (name in ("mul", "mod", "mulmod", "addmod") or UNKNOWN in arguments):
            # `or` keeps the ones that are known, which is how a fault reaches its test.
            ones = [self.layout(x).bits for x in arguments if name == "or" and x is not UNKNOWN]
            return self.anything(ONES ^ ones[0], ones[0]) if any(ones) else UNKNOWN
        if name != "addmod":
            arguments = tuple(map(self.settle, arguments))
        method: Callable[..., Value] | None = getattr(self, f"_{name}", None)
        if method is None:
            raise Violation(f"the checker has no rule for `{name}` on data")
        return method(*arguments)

    def _add(self, a: Value, b: Value, modulus: int = WORD) -> Value:
        (first, x), (second, y) = parts(a), parts(b)
        return assemble(first + second, x + y, modulus)

    def _sub(self, a: Value, b: Value) -> Value:
        (first, x), (second, y) = parts(a), parts(b)
        return assemble(first + [(at, combine([(-1, form)])) for at, form in second], x - y)

    def _mul(self, a: Value, b: Value) -> Value:
        first, second = self._factors(a, isinstance(b, int)), self._factors(b, isinstance(a, int))
        pairs = ((i + j, x, y) for i, x in first for j, y in second)
        return assemble((at, self.multiply(x, y)) for at, x, y in pairs if at < 256)

    def _factors(self, value: Value, linear: bool) -> list[tuple[int, Form]]:
        """Lanes whose sum is the word modulo 2^256, which is all that `mul` needs."""
        lanes, constant = parts(value)
        if not linear and not (layout := self.layout(value)).wraps:
            lanes, constant = [(at, form) for at, _, form in layout.fields], layout.bits
        digits = enumerate(_digits(constant, 64))
        return lanes + [(64 * i, Form({}, digit)) for i, digit in digits if digit]

    def _mod(self, a: Value, modulus: Value) -> Value:
        return self._residue(self.number(a), known(modulus, "a modulus"))

    def _addmod(self, a: Value, b: Value, modulus: Value) -> Value:
        modulus = known(modulus, "a modulus")
        twos = trailing_zeros(modulus)
        if self._is_prime(modulus) and twos and not self._possible(b) % (1 << twos):
            # Below p's position only `a` has bits, and they pass through.
            high = combine((1, self.bits(x, twos, 256)) for x in (a, b))
            return self._add(assemble([(twos, self.reduce(high))]), self.keep(a, (1 << twos) - 1))
        if self._is_prime(modulus):
            return self._residue(combine([(1, self.number(a)), (1, self.number(b))]), modulus)
        a, b = (
            x if isinstance(x, Word) and x.modulus == modulus else self._plain(x) for x in (a, b)
        )
        return self._add(a, b, modulus)

    def _mulmod(self, a: Value, b: Value, modulus: Value) -> Value:
        modulus = known(modulus, "a modulus")
        if self._is_prime(modulus):
            (i, x), (j, y) = self._odd_part(a), self._odd_part(b)
            return self._residue(combine([(1 << i + j, self.multiply(x, y))]), modulus)
        # Any other modulus is a monic polynomial at X = 2^bits, and so are the operands.
        bits = 64 if modulus == ONES else 255 // self.degree
        *lower, top = _digits(modulus, bits)
        if top != 1:
            raise Violation(f"the modulus {modulus:#x} is neither p nor a polynomial in the lanes")
        sums: dict[int, list[tuple[int, Form]]] = {}
        second = self._polynomial(b, bits)
        for i, x in enumerate(self._polynomial(a, bits)):
            for j, y in enumerate(second):
                sums.setdefault(i + j, []).append((1, self.multiply(x, y)))
        for power in range(max(sums), len(lower) - 1, -1):
            excess = combine(sums.pop(power))
            for i, digit in enumerate(lower):
                if digit:
                    sums[power - len(lower) + i].append((-digit, excess))
        return assemble(((bits * i, combine(terms)) for i, terms in sums.items()), 0, modulus)

    def _odd_part(self, value: Value) -> tuple[int, Form]:
        """How many low bits are always zero, and the number above them."""
        twos = trailing_zeros(self._possible(value) or 1)
        return twos, self.bits(value, twos, 256)

    def _polynomial(self, value: Value, bits: int) -> list[Form]:
        layout, digits = self.layout(value), []
        for start in range(0, 256, bits):
            own = [
                (1 << at - start, form) for at, _, form in layout.fields if 0 <= at - start < bits
            ]
            digits.append(self.name(combine(own, layout.bits >> start & (1 << bits) - 1)))
        return digits

    def _plain(self, value: Value) -> Value:
        """The word with lanes that sum to it exactly, and not only modulo 2^256."""
        layout = self.layout(value)
        return assemble(((at, form) for at, _, form in layout.fields), layout.bits)

    def _is_prime(self, modulus: int) -> bool:
        """Whether the modulus is p, or p at some bit position."""
        return modulus > 0 and modulus >> trailing_zeros(modulus) == self.prime

    def _residue(self, form: Form, modulus: int) -> Value:
        if not self._is_prime(modulus):
            raise Violation(f"the modulus {modulus:#x} is not p")
        twos = trailing_zeros(modulus)
        high, low = self.divide(form, twos)
        return assemble([(twos, self.reduce(high)), (0, low)])

    def _shl(self, bits: Value, a: Value) -> Value:
        bits, (lanes, constant) = min(known(bits, "a shift"), 256), parts(a)
        return assemble(((at + bits, form) for at, form in lanes), constant << bits)

    def _shr(self, bits: Value, a: Value) -> Value:
        bits = min(known(bits, "a shift"), 256)
        return self.keep(a, WORD - (1 << bits), bits)

    def _not(self, a: Value) -> Value:
        return self._sub(ONES, a)

    def _and(self, a: Value, b: Value) -> Value:
        if isinstance(a, int):
            a, b = b, a
        if isinstance(b, Word):
            return self.anything(self._possible(a) & self._possible(b))
        kept = self.keep(a, b)
        if isinstance(a, Word) and isinstance(kept, Word):
            kept.masked = a, b
        return kept

    def _or(self, a: Value, b: Value) -> Value:
        first, second = self._possible(a), self._possible(b)
        if not first & second:
            return self._add(self._plain(a), self._plain(b))
        ones = self.layout(a).bits | self.layout(b).bits
        return self.anything((first | second) & ~ones, ones)

    def _xor(self, a: Value, b: Value) -> Value:
        for x, y in ((a, b), (b, a)):
            if isinstance(y, int):
                return self._add(self.keep(x, ONES ^ y), self._sub(y, self.keep(x, y)))
            if y.masked and y.masked[0] is x:
                return self.keep(x, ONES ^ y.masked[1])
        return self.anything(self._possible(a) | self._possible(b))

    def _possible(self, value: Value) -> int:
        """The bits that can be set."""
        layout = self.layout(value)
        return layout.unknown() | layout.bits

    def _lt(self, a: Value, b: Value) -> Value:
        (low, high), (least, most) = self.span(a), self.span(b)
        return 1 if high < least else 0 if low >= most else self.anything(1)

    def _gt(self, a: Value, b: Value) -> Value:
        return self._lt(b, a)

    def _eq(self, a: Value, b: Value) -> Value:
        return 0 if 1 in (self._lt(a, b), self._lt(b, a)) else self.anything(1)

    def _iszero(self, a: Value) -> Value:
        return self._eq(a, 0)
