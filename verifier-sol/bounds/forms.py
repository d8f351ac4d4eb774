"""Exact integer forms over bounded unknowns, and the carries on which their residues depend."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter

Range = tuple[int, int]
# The part of a residue mod p that is no polynomial in the inputs: a factor for each carry, alone
# or times one other atom.
Carries = dict[tuple["Atom", ...], int]


class Violation(Exception):
    """The checker cannot follow the code."""


class Overflow(Violation):
    """It can, and the worst case that it finds breaks a bound."""


@dataclass(eq=False, slots=True)
class Atom:
    """An unknown integer from `low` to `high`."""

    low: int
    high: int
    carries: Carries = field(default_factory=dict)
    # Whether p is known not to divide it.
    unit: bool = False
    # What it stands for, if it is not free: a form, a product, or a quotient by a power of two.
    form: Form | None = None
    factors: tuple[Atom, Atom] | None = None
    division: tuple[Atom, int] | None = None
    # An atom and a factor whose product is the same mod p.
    congruent: tuple[Atom, int] | None = None
    # For a carry, the place in the source that made it.
    origin: str = ""
    products: dict[Atom, Atom] = field(default_factory=dict)
    serial: int = field(default_factory=count().__next__)


class Form:
    """A constant plus integer multiples of atoms."""

    __slots__ = ("terms", "constant", "_range")

    def __init__(self, terms: dict[Atom, int], constant: int = 0) -> None:
        self.terms = terms
        self.constant = constant
        self._range: Range | None = None

    def plus(self, constant: int) -> Form:
        if not constant:
            return self
        moved, (low, high) = Form(self.terms, self.constant + constant), self.range
        moved._range = low + constant, high + constant
        return moved

    @property
    def range(self) -> Range:
        """Bounds that hold for all values of the atoms."""
        if self._range is None:
            self._range = self._bound()
        return self._range

    def _bound(self) -> Range:
        rest = self.terms
        low = high = self.constant
        if len(rest) > 1:
            rest = dict(rest)
            related = [atom for atom in rest if atom.carries]
            for atom in sorted(related, key=attrgetter("serial"), reverse=True):
                if atom in rest and (
                    part := _take_division(atom, rest) or _take_product(atom, rest)
                ):
                    low, high = low + part[0], high + part[1]
        for atom, factor in rest.items():
            low += factor * (atom.low if factor > 0 else atom.high)
            high += factor * (atom.high if factor > 0 else atom.low)
        return low, high


def combine(parts: Iterable[tuple[int, Form]], constant: int = 0) -> Form:
    """The sum of factor times form."""
    terms: dict[Atom, int] = {}
    for scale, form in parts:
        constant += scale * form.constant
        for atom, factor in form.terms.items():
            terms[atom] = terms.get(atom, 0) + scale * factor
    return Form({atom: factor for atom, factor in terms.items() if factor}, constant)


def _times(a: Range, b: Range) -> Range:
    corners = [x * y for x in a for y in b]
    return min(corners), max(corners)


def _sawtooth(whole: Atom, bits: int, alpha: int, beta: int) -> Range:
    """The range of alpha x + beta (x >> bits), whose extremes are on its first or last teeth."""
    second, last = (whole.low >> bits) + 1 << bits, whole.high >> bits << bits
    corners = (whole.low, second - 1, second, last - 1, last, whole.high)
    values = [alpha * x + beta * (x >> bits) for x in corners if whole.low <= x <= whole.high]
    return min(values), max(values)


def _take_division(atom: Atom, rest: dict[Atom, int]) -> Range | None:
    """Removes a quotient and a multiple of its dividend from `rest`, and bounds them together.

    This one relation bounds a remainder, a conditional subtraction and a Montgomery step.
    """
    if not atom.division:
        return None
    whole, bits = atom.division
    dividend = whole.form if whole.form and whole not in rest else Form({whole: 1})
    pivot, factor = next(iter(dividend.terms.items()))
    alpha = rest.get(pivot, 0) // factor
    if any(rest.get(term) != alpha * factor for term, factor in dividend.terms.items()):
        return None
    for term in dividend.terms:
        del rest[term]
    low, high = _sawtooth(whole, bits, alpha, rest.pop(atom))
    return low - alpha * dividend.constant, high - alpha * dividend.constant


def _take_product(atom: Atom, rest: dict[Atom, int]) -> Range | None:
    """The same for c (x >> bits) and c x."""
    for quotient, other in (atom.factors, atom.factors[::-1]) if atom.factors else ():
        if quotient.division:
            whole, bits = quotient.division
            partner = other.products.get(whole)
            if partner and partner in rest:
                tooth = _sawtooth(whole, bits, rest.pop(partner), rest.pop(atom))
                return _times(tooth, (other.low, other.high))
    return None


class Integers:
    """Makes atoms. The same operation on the same forms gives the same atom, so that terms
    cancel.
    """

    def __init__(self, prime: int) -> None:
        self.prime = prime
        # The place in the source that is being run.
        self.place = ""
        self._names: dict[tuple[frozenset[tuple[Atom, int]], int], Atom] = {}
        self._quotients: dict[tuple[Atom, int], Atom] = {}

    def free(self, low: int, high: int) -> Form:
        """An input."""
        if low == high:
            return Form({}, low)
        return Form({Atom(low, high, unit=low > 0 and high < self.prime): 1})

    def junk(self, low: int, high: int) -> Form:
        """A value of which only the range is known. No result may depend on it."""
        return Form({self._carry(low, high): 1})

    def name(self, form: Form) -> Form:
        """The form as one atom, which keeps its range through a product."""
        return Form({self._atom(form): 1}) if form.terms else form

    def multiply(self, a: Form, b: Form) -> Form:
        if not a.terms or not b.terms:
            return combine([(b.constant, a) if a.terms else (a.constant, b)])
        (x, m), (y, n) = self._multiple(a), self._multiple(b)
        if y not in x.products:
            low, high = _times((x.low, x.high), (y.low, y.high))
            carried, other = (x, y) if x.carries else (y, x)
            # Only the halves of a split factor hold a carry, and it cancels before the next
            # product.
            if other.carries or any(len(key) > 1 for key in carried.carries):
                self.require_exact(Form({carried: 1}), "a factor")
            base, scale = other.congruent or (other, 1)
            carries: Carries = {(*key, base): scale * f for key, f in carried.carries.items()}
            product = Atom(low, high, carries, x.unit and y.unit, factors=(x, y))
            x.products[y] = y.products[x] = product
        return Form({x.products[y]: m * n})

    def divide(self, form: Form, bits: int) -> tuple[Form, Form]:
        """The quotient and the remainder by 2^bits."""
        low, high = form.range
        if all(factor % (1 << bits) == 0 for factor in form.terms.values()):
            terms = {atom: factor >> bits for atom, factor in form.terms.items()}
            quotient = Form(terms, form.constant >> bits)
        elif low >> bits == high >> bits:
            quotient = Form({}, low >> bits)
        else:
            key = self._atom(form), bits
            if key not in self._quotients:
                self._quotients[key] = self._carry(low >> bits, high >> bits)
                self._quotients[key].division = key
            quotient = Form({self._quotients[key]: 1})
        return quotient, combine([(1, form), (-1 << bits, quotient)])

    def reduce(self, form: Form) -> Form:
        """The form mod p."""
        self.require_exact(form, "a value that is reduced")
        atom, factor = self._multiple(form)
        unit = atom.unit and factor % self.prime != 0
        return Form({Atom(int(unit), self.prime - 1, unit=unit, congruent=(atom, factor)): 1})

    def carries(self, form: Form) -> Carries:
        total: Carries = {}
        for atom, scale in form.terms.items():
            for key, factor in atom.carries.items():
                total[key] = (total.get(key, 0) + scale * factor) % self.prime
        return {key: factor for key, factor in total.items() if factor}

    def require_exact(self, form: Form, what: str) -> None:
        """Fails unless every carry cancels mod p."""
        if carries := self.carries(form):
            first = min((key[0] for key in carries), key=lambda atom: atom.serial)
            raise Overflow(f"{what} depends on a carry, borrow or wrap at {first.origin}")

    def _carry(self, low: int, high: int) -> Atom:
        atom = Atom(low, high, origin=self.place)
        atom.carries = {(atom,): 1}
        return atom

    def _multiple(self, form: Form) -> tuple[Atom, int]:
        """The form as a multiple of one atom."""
        single = len(form.terms) == 1 and not form.constant
        return next(iter(form.terms.items())) if single else (self._atom(form), 1)

    def _atom(self, form: Form) -> Atom:
        if not form.constant and list(form.terms.values()) == [1]:
            return next(iter(form.terms))
        key = frozenset(form.terms.items()), form.constant
        if key not in self._names:
            low, high = form.range
            unit = low > 0 and high < self.prime
            self._names[key] = Atom(low, high, self.carries(form), unit, form=form)
        return self._names[key]
