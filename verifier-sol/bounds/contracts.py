"""What each kernel may assume, and what it must give.

`Trial.call` supplies the part that the types state: an `Ext` is canonical, going in and coming out.
A contract adds lengths, addresses in calldata, and the ranges of plain numbers.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from opcodes import known
from shapes import Shape, coefficients
from trial import ITEMS, Trial
from words import ONES, Value

Contract = Callable[[Trial], object]

# The kernels whose types say all.
CONTRACTS: dict[str, Contract] = dict.fromkeys(
    [
        *("ExtLib.add", "ExtLib.sub", "ExtLib.mul", "ExtLib.mulAdd", "ExtLib.mulBase"),
        *("ExtLib.fromBase", "ExtLib.inverse"),
        *("ExtVector.dot", "ExtVector.mulEach", "ExtVector.scale", "ExtVector.inverses"),
        *("ExtPoly.evaluate", "ExtPoly.eqWeights"),
        *("Chains.dot", "Chains.scale", "Chains.horner"),
        *("Vector.less", "Vector.products", "Vector.squares", "Vector.scale"),
        *("Vector.evaluate", "Vector.inverses"),
        "Kernels.evaluate",
    ],
    Trial.call,
)

# The most coordinates that `Chains.fold` takes.
FOLD_LEVELS = 32
# Rows with more variables are more tiles of the same shapes, and then a longer `Chains.fold`.
ROW_VARIABLES = 5


def contract(*names: str) -> Callable[[Contract], Contract]:
    def enter(function: Contract) -> Contract:
        CONTRACTS.update(dict.fromkeys(names, function))
        return function

    return enter


def key(name: str) -> str:
    """A function's name, with a star for the size at its end."""
    return re.sub(r"\d+$", "*", name)


def find(name: str) -> Contract | None:
    return CONTRACTS.get(key(name))


def scalar(t: Trial) -> Shape:
    return {0: (0, t.prime - 1)}


def query_point(t: Trial) -> Shape:
    """What `Domain.toPoints` writes, and WHIR's other kernels read."""
    return {0: (1, t.prime - 1)}


# The field libraries.


@contract("Field.mul")
def _product(t: Trial) -> None:
    t.require(t.call(a=t.any(t.element), b=t.any(t.element))[0], t.element)


@contract("Field.mulBase", "Field.frobenius")
def _linear_map(t: Trial) -> None:
    t.require(t.call(a=t.any(t.element))[0], t.element)


@contract("ExtLib.from")
def _from(t: Trial) -> None:
    def call(address: int) -> None:
        calldata = t.machine.calldata
        t.call(word=calldata.join(calldata.read(address, 4 * t.degree)))

    call(t.calldata(t.degree))
    t.refuses(t.degree, call)


@contract("ExtLib.inverseBase")
def _inverse_base(t: Trial) -> None:
    t.require(t.call()[0], scalar(t))


@contract("ExtArray.unpack")
def _unpack(t: Trial) -> None:
    t.call(from_=t.calldata(ITEMS * t.degree), length=ITEMS)


@contract("Lanes.gather")
def _gather(t: Trial) -> None:
    bits = 255 // t.degree
    t.call(a=t.any({bits * i: (0, (1 << bits) - 1) for i in range(t.degree)}))


@contract("ExtPoly.linearProduct", "Chains.linearProduct")
def _linear_product(t: Trial) -> None:
    t.call(terms=t.array(3 * ITEMS))


@contract("ExtPoly.tensorProduct", "Chains.tensorProduct")
def _tensor_product(t: Trial) -> None:
    t.call(pairs=t.array(2 * ITEMS), n=ITEMS)


@contract("Chains.fold")
def _fold(t: Trial) -> None:
    t.call(values=t.array(8), point=t.array(2))
    if "Lanes" not in t.program.libraries:
        return
    # The items of a level all have the same bounds, so one pair stands for each level of 2^32
    # values.
    values, levels = known(t.array(2), "an address"), 1

    def double() -> None:
        nonlocal levels
        if t.memory.load(values) == 1 and levels < FOLD_LEVELS:
            levels += 1
            t.memory.store(values, 2)
            t.memory.store(values + 32, t.like(t.memory.load(values + 32)))
            t.memory.store(values + 64, t.like(t.memory.load(values + 32)))

    t.machine.each_round = double
    t.call(values=values, point=t.array(FOLD_LEVELS))


@contract("TranscriptLib.observePacked")
def _observe_packed(t: Trial) -> None:
    count = 2 * 8 + 1
    transcript = t.make("Transcript", fill=t.machine.allocate(4 * count + 32))

    def call(address: int) -> None:
        t.call(t=transcript, from_=address, size=4 * count)

    t.refuses(count, call)
    call(t.calldata(count))


# WHIR.


def oracles(t: Trial, *names: str) -> list[tuple[int, ...]]:
    """These members of each oracle of the schedule."""
    found = [t.run("Schedule.oracle", i)[0] for i in range(t.constant("ORACLES"))]
    return [tuple(known(t.member("Oracle", o, name), name) for name in names) for o in found]


@contract("Domain.toPoints")
def _to_points(t: Trial) -> None:
    (depth,) = max(oracles(t, "depth"))
    indices = t.array(ITEMS, {0: (0, (1 << depth) - 1)})
    t.call(indices=indices)
    for point in t.items(indices):
        t.require(point, query_point(t))


@contract("Rows.fold")
def _rows(t: Trial) -> None:
    shapes = oracles(t, "fold", "entryDegree")
    for variables, degree in sorted({(min(fold, ROW_VARIABLES), d) for fold, d in shapes}):
        rows = t.calldata(ITEMS * degree << variables)
        t.call(from_=rows, count=ITEMS, entryDegree=degree, point=t.array(variables), headless=0)
    if t.constant("DERIVES_FIRST_ENTRY"):
        variables, degree = shapes[-1]
        # The final polynomial and a nonce come before the rows. A wide nonce is any bytes.
        before = 0 if "WIDE_NONCE_BYTES" in t.program.constants else degree
        rows = t.calldata(before + ITEMS * degree * ((1 << variables) - 1)) + 4 * before
        t.call(from_=rows, count=ITEMS, entryDegree=degree, point=t.array(variables), headless=1)


@contract("Rows.firstEntries")
def _first_entries(t: Trial) -> None:
    t.call(slots=t.listed(range(ITEMS)))


@contract("Tiles._map*")
def _tile(t: Trial) -> None:
    """`Rows.fold` bounds it for canonical entries. It must refuse all others."""
    count, item = int(t.function.name.removeprefix("Tiles._map")), t.machine.allocate(32)
    t.refuses(count, lambda tile: t.call(from_=tile, stride=4 * count, item=item, end=item + 32))


@contract("FinalPolynomial.evaluate")
def _final_values(t: Trial) -> None:
    polynomial = t.calldata(t.degree << t.constant("FINAL_VARIABLES"))
    t.call(from_=polynomial, points=t.array(ITEMS, query_point(t)))


@contract("FinalPolynomial.extend")
def _final_value(t: Trial) -> None:
    variables = t.constant("FINAL_VARIABLES")
    t.call(from_=t.calldata(t.degree << variables), point=t.array(variables))


@contract("Selectors.sums")
def _selectors(t: Trial) -> None:
    constraints = [
        t.make("Constraint", variables=variables, queryPoints=t.array(ITEMS, query_point(t)))
        for (variables,) in oracles(t, "variables")
    ]
    t.call(constraints=t.interpreter.record(constraints), r=t.array(t.constant("VARIABLES")))


@contract("Equality.weights")
def _point_weights(t: Trial) -> None:
    variables = t.constant("VARIABLES")
    t.call(pairs=t.array(2 * variables), coordinates=t.array(ITEMS * variables))


# The Circle STARK.


@contract("Vector.powers")
def _powers(t: Trial) -> None:
    t.call(count=8)


@contract("Vector.combine")
def _combine(t: Trial) -> None:
    t.call(from_=t.calldata(ITEMS * t.degree))


@contract("Vector.weigh")
def _weigh(t: Trial) -> None:
    t.call(rows=t.packed(ITEMS * ITEMS * t.degree))


@contract("Columns.weighTrace", "Columns.weighQuotient")
def _columns(t: Trial) -> None:
    width = t.constant("COLUMNS" if t.function.name.endswith("Trace") else "QUOTIENT_COLUMNS")
    t.call(weights=t.array(width), from_=t.calldata(ITEMS * width), count=ITEMS)
    # With no weights, the table is junk.
    t.refuses(width, lambda row: t.call(weights=t.array(0), from_=row, count=1))


@contract("Points.locate")
def _locate(t: Trial) -> None:
    (points,) = t.call(leaves=t.array(ITEMS, {0: (0, (1 << t.constant("DEPTH")) - 1)}))
    inverses = t.member("QueryPoints", points, "inverses")
    for inverse in t.words(inverses, ITEMS * t.constant("LOG_ROWS")):
        t.require(inverse, scalar(t))


@contract("Folds.fold")
def _folds(t: Trial) -> None:
    def call(partners: int) -> None:
        inverses = [t.any(scalar(t)) for _ in range(ITEMS * t.constant("LOG_ROWS"))]
        queried = t.make(
            "Queried",
            # A leaf only chooses the side of its pair.
            leaves=t.listed([0, ONES]),
            inverses=t.interpreter.record(inverses),
            records=t.run("Layers.allocate", ITEMS)[0],
        )
        t.call(t=t.make("Transcript", cursor=partners), queried=queried, k=1)

    call(t.calldata(ITEMS * t.degree))
    t.refuses(ITEMS * t.degree, call)


@contract("FrameLib.row")
def _row(t: Trial) -> None:
    t.call(frame=t.make("Frame", claims=t.calldata(t.constant("COLUMNS") * t.degree)))


@contract("FrameLib.next")
def _next(t: Trial) -> None:
    claims = t.calldata(2 * t.constant("COLUMNS") * t.degree)
    t.call(frame=t.make("Frame", claims=claims), column=1)


@contract("DeepLib._fractions")
def _fractions(t: Trial) -> None:
    t.call()


@contract("DeepLib._terms")
def _terms(t: Trial) -> None:
    (rows,) = t.call(fractions=t.array(2 * ITEMS))
    size = known(t.words(rows, 1)[0], "a length")
    for word in t.words(rows, 1 + size // 32)[1:]:
        t.require(word, coefficients(t.prime, 8))


# An AIR's program.


def results(t: Trial, **given: Value) -> None:
    """Calls a step, whose results must be canonical."""
    out = t.machine.allocate(32 * ITEMS)
    t.call(out=out, end=out + 32 * ITEMS, **given)
    for word in t.words(out, ITEMS):
        t.require(word, t.element)


@contract("Each.add", "Each.sub", "Each.mul", "Each.shift", "Each.scale", "Each.cube")
def _each(t: Trial) -> None:
    size = 4 if t.function.name in ("Each.add", "Each.sub", "Each.mul") else 6
    cursor = t.machine.allocate(size * ITEMS + 32)
    for item in range(ITEMS):
        first = t.any({224: (0, t.prime - 1)}) if size == 6 else item << 240
        slot = [((item + 1) << 240, i) for i in range(2)]
        t.memory.write(cursor + size * item, [*((first, i) for i in range(size - 2)), *slot])
    results(t, slots=known(t.array(ITEMS + 1), "an address") + 32, cursor=cursor)


@contract("Kernels.multiply")
def _matrix(t: Trial) -> None:
    """Every width, as each ends at another place in a block of the table."""
    for width in range(1, t.constant("WIDEST_MATRIX") + 1):
        results(t, a=t.array(width), constants=known(t.packed(ITEMS * width), "an address") + 32)


@contract("Sumcheck._differences")
def _differences(t: Trial) -> None:
    t.call(values=t.array(1 + ITEMS), k=1)


@contract("Sumcheck._newton")
def _newton(t: Trial) -> None:
    """The degrees are constants of the build, so every round of the loop is run."""
    t.machine.inductive = False
    for degree in {t.constant("ROUND_DEGREE"), *[3] * bool(t.constant("LOOKUP_LAYERS"))}:
        t.call(values=t.array(degree + 1), constants=t.run("Sumcheck._constants", degree)[0])
