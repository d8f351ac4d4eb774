"""Sets of words, given by a range for each lane: what contracts and loop invariants are made of."""

from __future__ import annotations

from forms import Form, Overflow, Range, combine
from words import Lanes, Value, assemble, parts

# A range for the lane at each bit position. A lane reaches up to the next one.
Shape = dict[int, Range]


def coefficients(prime: int, count: int) -> Shape:
    """`count` canonical coefficients from the first byte on, then zeros."""
    return {224 - 32 * i: (0, prime - 1 if i < count else 0) for i in range(8)}


def instance(lanes: Lanes, shape: Shape | None) -> Value:
    """Any word of the shape. With no shape, junk."""
    if shape is None:
        return lanes.anything()
    return assemble((position, lanes.free(*bounds)) for position, bounds in shape.items())


def split(lanes: Lanes, value: Value, positions: list[int]) -> dict[int, Form]:
    """The word's lanes at ascending `positions`, of which the first is 0."""
    if positions == [0] and lanes.span(value)[1] >> 255:
        # A signed number, which stays right modulo 2^256.
        terms, constant = parts(lanes.settle(value))
        return {0: combine(((1 << position, form) for position, form in terms), constant)}
    stops = [*positions[1:], 256]
    return {at: lanes.bits(value, at, stop) for at, stop in zip(positions, stops, strict=True)}


def hull(lanes: Lanes, values: list[Value]) -> Shape | None:
    """A shape that holds all the words, if they are free of carries and their lanes line up."""
    positions = sorted({0, *(at for value in values for at, _, _ in lanes.layout(value).fields)})
    words = [split(lanes, value, positions) for value in values]
    if any(lanes.carries(form) for word in words for form in word.values()):
        return None
    return {at: cover([word[at].range for word in words]) for at in positions}


def cover(ranges: list[Range]) -> Range:
    return min(low for low, _ in ranges), max(high for _, high in ranges)


def require(lanes: Lanes, value: Value, shape: Shape, what: str) -> None:
    """Fails unless the word always has the shape, and no lane of it depends on a carry."""
    positions = sorted(shape)
    for position, stop in zip(positions, [*positions[1:], 256], strict=True):
        form, (least, most) = lanes.bits(value, position, stop), shape[position]
        lanes.require_exact(form, what)
        low, high = form.range
        if low < least or high > most:
            raise Overflow(
                f"{what} has {low:#x} to {high:#x} at bit {position}, "
                f"where {least:#x} to {most:#x} is allowed"
            )
