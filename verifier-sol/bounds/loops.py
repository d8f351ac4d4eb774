"""Runs a loop, and finds an invariant for the data that it carries from one round to the next."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from forms import combine
from machine import Machine, Variables
from memory import LIMIT
from shapes import Shape, cover, hull, instance, split
from words import Lanes, Value, Word

# The most rounds of a loop that only adds to a sum. So many words of memory cost over 2^29 gas.
MAX_ROUNDS = 1 << 19
# A bound that still grows after so many tries is given up, and the value becomes junk.
MAX_TRIES = 12

# A variable, or the address of a word that every round reads and then writes.
Slot = str | int


@dataclass
class Invariant:
    """A slot has `shape`, plus at most `MAX_ROUNDS` terms of the shape `step`."""

    shape: Shape | None
    step: Shape | None = None

    def whole(self) -> Shape | None:
        if self.shape is None or self.step is None:
            return self.shape
        return {
            at: (low + MAX_ROUNDS * self.step[at][0], high + MAX_ROUNDS * self.step[at][1])
            for at, (low, high) in self.shape.items()
        }

    def after(self, lanes: Lanes, before: Value, after: Value) -> Invariant:
        """Itself if a round from `before` to `after` keeps it, or else a weaker one."""
        if self.shape is None:
            return self
        old, new = (split(lanes, value, sorted(self.shape)) for value in (before, after))
        if any(map(lanes.carries, new.values())):
            return Invariant(None)
        grown = {at: cover([bounds, new[at].range]) for at, bounds in self.shape.items()}
        if grown == self.shape:
            return self
        terms = {at: combine([(1, new[at]), (-1, old[at])]) for at in new}
        if any(old[at].terms for at in old) and all(
            old[at].terms.keys().isdisjoint(terms[at].terms) for at in old
        ):
            step = self.step or dict.fromkeys(terms, (0, 0))
            return Invariant(self.shape, {at: cover([step[at], terms[at].range]) for at in terms})
        # Overshoot, so that a bound which converges is passed in a few tries.
        return Invariant(
            {at: (low, 2 * high - self.shape[at][1]) for at, (low, high) in grown.items()}
        )


def run(
    machine: Machine, variables: Variables, test: Callable[[], bool], body: Callable[[], bool]
) -> None:
    """`body` runs one round, and says whether the loop goes on."""
    place, rounds = machine.opcodes.place, 0
    start, mark = dict(variables), len(machine.memory.accesses)
    while test():
        if rounds == 1 and machine.inductive:
            machine.closed.add(place)
            written = {address for wrote, address in machine.memory.accesses[mark:] if wrote}
            going = _close(machine, variables, body, written, place)
        else:
            going = body()
        if not going:
            return
        rounds += 1
    if rounds == 1 and machine.inductive and _changed(start, variables):
        machine.unclosed.add(place)


def _changed(before: Variables, after: Variables) -> list[str]:
    """The variables with new data."""
    return [
        name
        for name, value in before.items()
        if after[name] != value and (_is_data(value) or _is_data(after[name]))
    ]


def _is_data(value: Value) -> bool:
    """A small known number is an address or a counter."""
    return isinstance(value, Word) or value >= LIMIT


def _close(
    machine: Machine, variables: Variables, body: Callable[[], bool], written: set[int], place: str
) -> bool:
    """Runs the second round in place of any number of rounds: again and again, on wider data."""
    lanes, memory = machine.opcodes, machine.memory
    start, content = dict(variables), list(memory.bytes)
    invariants: dict[Slot, Invariant] = {}

    def get(slot: Slot) -> Value:
        return variables[slot] if isinstance(slot, str) else memory.join(memory.read(slot, 32))

    tries = 0
    while True:
        lanes.place = place
        given = {slot: instance(lanes, invariant.whole()) for slot, invariant in invariants.items()}
        for slot, value in given.items():
            if isinstance(slot, str):
                variables[slot] = value
            else:
                memory.store(slot, value)
        mark = len(memory.accesses)
        going = body()

        first = {address: wrote for wrote, address in reversed(memory.accesses[mark:])}
        stored = {address for wrote, address in memory.accesses[mark:] if wrote}
        cells = [at for at in written & stored if not first[at] and isinstance(get(at), Word)]
        slots: list[Slot] = [*_changed(start, variables), *cells]
        fresh = {slot: get(slot) for slot in slots if slot not in invariants}
        weaker = {slot: invariants[slot].after(lanes, given[slot], get(slot)) for slot in given}
        if not fresh and weaker == invariants:
            return going

        variables.update(start)
        memory.bytes = list(content)
        tries += 1
        for slot, invariant in weaker.items():
            lost = tries > MAX_TRIES and invariant != invariants[slot]
            invariants[slot] = Invariant(None) if lost else invariant
        for slot, value in fresh.items():
            invariants[slot] = Invariant(hull(lanes, [get(slot), value]))
