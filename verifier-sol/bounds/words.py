"""A 256-bit word as an exact sum of lanes, and its layout in disjoint bit fields."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from forms import Form, Integers, Overflow, Range, combine

WORD = 1 << 256
ONES = WORD - 1


@dataclass(eq=False, slots=True)
class Word:
    """The sum of `constant` and of each lane shifted to its position, modulo `modulus`."""

    lanes: dict[int, Form]
    constant: int = 0
    modulus: int = WORD
    # The word and the mask whose `and` this is.
    masked: tuple[Word, int] | None = None
    settled: Value | None = None
    layout: Layout | None = None


Value = int | Word


class Layout(NamedTuple):
    """Fields (position, width, form) that do not overlap, and the known bits between them."""

    fields: list[tuple[int, int, Form]]
    bits: int
    wraps: bool = False

    def unknown(self) -> int:
        return sum((1 << width) - 1 << position for position, width, _ in self.fields)


def trailing_zeros(number: int) -> int:
    return (number & -number).bit_length() - 1


def runs(mask: int) -> Iterator[tuple[int, int]]:
    """The position and the width of each run of ones."""
    while mask:
        position = trailing_zeros(mask)
        width = trailing_zeros(~(mask >> position))
        yield position, width
        mask &= -1 << position + width


def assemble(lanes: Iterable[tuple[int, Form]], constant: int = 0, modulus: int = WORD) -> Value:
    """The sum of forms at bit positions."""
    merged: dict[int, Form] = {}
    for position, form in lanes:
        if not form.terms:
            constant += form.constant << position
        elif position in merged:
            merged[position] = combine([(1, merged[position]), (1, form)])
        else:
            merged[position] = form
    constant += sum(form.constant << at for at, form in merged.items() if not form.terms)
    merged = {position: form for position, form in merged.items() if form.terms}
    return Word(merged, constant, modulus) if merged else constant % modulus


def parts(value: Value) -> tuple[list[tuple[int, Form]], int]:
    """The lanes and the constant, whatever their overlaps."""
    return ([], value) if isinstance(value, int) else (list(value.lanes.items()), value.constant)


def _lowest_terms(position: int, form: Form) -> tuple[int, Form]:
    """Moves a power of two that divides the whole lane into its position."""
    common = 0
    for factor in form.terms.values():
        common |= factor
    twos = trailing_zeros(common)
    if not twos:
        return position, form.plus(-form.constant)
    return position + twos, Form({atom: factor >> twos for atom, factor in form.terms.items()})


class Lanes(Integers):
    """Takes words apart. Every step is exact: where lanes collide, the carry becomes an atom."""

    def settle(self, value: Value) -> Value:
        """The result of `mulmod` or `addmod` as a plain word, if its lanes sum to a residue."""
        if isinstance(value, int) or value.modulus == WORD:
            return value
        if value.settled is None:
            lanes = [(position, self.name(form)) for position, form in value.lanes.items()]
            low, high = combine(((1 << at, form) for at, form in lanes), value.constant).range
            if low < 0 or high >= value.modulus:
                raise Overflow(f"lanes can leave the range of the modulus {value.modulus:#x}")
            # Modulo 2^256 - 1 the terms must stay, for the low word to cancel some of them.
            kept = value.lanes.items() if value.modulus == ONES else lanes
            value.settled = assemble(kept, value.constant)
        return value.settled

    def layout(self, value: Value) -> Layout:
        if isinstance(value, int):
            return Layout([], value)
        if value.layout is None:
            value.layout = self._lay_out(self.settle(value))
        return value.layout

    def _lay_out(self, value: Value) -> Layout:
        lanes, constant = parts(value)
        constant += sum(form.constant << position for position, form in lanes)
        lanes = sorted((_lowest_terms(*lane) for lane in lanes), key=lambda lane: -lane[0])
        lanes = [lane for lane in lanes if lane[0] < 256]
        fields, wraps = [], False
        while lanes:
            position, form = lanes.pop()
            # The field is the bits in which the least and the greatest value differ.
            low, high = (bound + (constant >> position) for bound in form.range)
            width = (low ^ high).bit_length() if (low < 0) == (high < 0) else 257
            if lanes and position + max(width, 1) > lanes[-1][0]:
                above, neighbour = lanes.pop()
                lanes.append((position, combine([(1, form), (1 << above - position, neighbour)])))
                continue
            if position + width > 256:
                width, wraps = 256 - position, True
            fixed = low >> width << width
            form = form.plus((constant >> position) - fixed)
            constant = constant % (1 << position) + (fixed << position)
            if width:
                fields.append((position, width, self.divide(form, width)[1] if wraps else form))
        return Layout(fields, constant % WORD, wraps)

    def keep(self, value: Value, mask: int, down: int = 0) -> Value:
        """The bits under `mask`, moved `down` places. None may fall off."""
        layout, lanes = self.layout(value), []
        for position, width, form in layout.fields:
            done = 0
            for start, length in runs(mask >> position & (1 << width) - 1):
                if start > done:
                    form = self.divide(form, start - done)[0]
                done = start + length
                form, piece = self.divide(form, length) if done < width else (form, form)
                lanes.append((position + start - down, piece))
        return assemble(lanes, (layout.bits & mask) >> down)

    def number(self, value: Value) -> Form:
        """The word as one integer."""
        layout = self.layout(value)
        if len(layout.fields) == 1 and layout.fields[0][0] == 0:
            return layout.fields[0][2].plus(layout.bits)
        return combine(((1 << at, form) for at, _, form in layout.fields), layout.bits)

    def bits(self, value: Value, start: int, stop: int) -> Form:
        """The bits from `start` up to `stop`, as one integer."""
        return self.number(self.keep(value, (1 << stop) - (1 << start), start))

    def span(self, value: Value) -> Range:
        layout = self.layout(value)
        low = high = layout.bits
        for position, width, form in layout.fields:
            low += max(form.range[0], 0) << position
            high += min(form.range[1], (1 << width) - 1) << position
        return low, high

    def named(self, value: Value) -> Value:
        """The same word with an atom for each field, so that later terms cannot cancel a part
        of it.
        """
        layout = self.layout(value)
        if layout.wraps:
            return value
        return assemble(((at, self.name(form)) for at, _, form in layout.fields), layout.bits)

    def anything(self, mask: int = ONES, bits: int = 0) -> Value:
        """Junk under `mask`."""
        return assemble(((at, self.junk(0, (1 << width) - 1)) for at, width in runs(mask)), bits)
