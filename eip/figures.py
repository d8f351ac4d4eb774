"""The generated blocks of text, from the JSON of `extfield price` and `extfield report`."""

from collections.abc import Iterable, Sequence
from statistics import median_high
from typing import Any

Json = Any
DEGREES = [1, 2, 4, 5, 8]
FORKS = ["cancun", "osaka", "amsterdam"]


def table(words: list[str], figures: list[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        texts = (f"{cell:,.0f}" if isinstance(cell, int | float) else str(cell) for cell in cells)
        return f"| {' | '.join(texts)} |"

    rule = "|" + "---|" * len(words) + "--:|" * len(figures)
    return "\n".join([line(words + figures), rule, *map(line, rows)])


def saving(before: int, after: int) -> str:
    return "none" if before == after else f"{1 - after / before:.1%}"


def by_call(groups: list[Json]) -> dict[tuple[str, tuple[int, ...]], dict[int, list[float]]]:
    calls: dict[tuple[str, tuple[int, ...]], dict[int, list[float]]] = {}
    for group in groups:
        key = group["operation"], tuple(group["flags"])
        calls.setdefault(key, {})[group["degree"]] = group["gas"]
    return calls


def gas_table(groups: list[Json]) -> str:
    def cell(terms: list[float]) -> str:
        return " / ".join(f"{term:g}" for i, term in enumerate(terms) if any(terms[i:]))

    rows = (
        [f"`{name}`", ", ".join(map(str, flags)), *(cell(prices.get(k, [])) for k in DEGREES)]
        for (name, flags), prices in by_call(groups).items()
    )
    return table(["Operation", "Flags"], [f"k = {k}" for k in DEGREES], rows)


def python_prices(groups: list[Json]) -> str:
    lines = []
    for (name, flags), prices in by_call(groups).items():
        lines.append(f'    ("{name}", {flags}): {{')
        for k, terms in prices.items():
            lines.append(f"        {k}: ({', '.join(f'{term:g}' for term in terms)}),")
        lines.append("    },")
    return "\n".join(lines)


def go_prices(groups: list[Json]) -> str:
    def row(group: Json) -> str:
        flags = ", ".join(map(str, group["flags"]))
        terms = ", ".join(f"{8 * term:.0f}" for term in group["gas"])
        name, degree = group["operation"], group["degree"]
        return f'\t{{"{name}", []uint32{{{flags}}}, {degree}, price{{{terms}}}}},'

    return "\n".join(map(row, groups))


def rates(pricing: Json, prices: str, operations: set[str]) -> str:
    blocks = [block for block in pricing["blocks"] if block["prices"] == prices]
    calls = {rate["operation"]: rate for rate in pricing["rates"] if rate["prices"] == prices}
    rows = []
    for block in blocks + [block for block in pricing["blocks"] if block["prices"] == "ethereum"]:
        name, speed = block["operation"], [block["mgas_per_second"]]
        speed.append(f"{block['times_ecrecover']:.1f}")
        if block["prices"] == "ethereum":
            rows.append([f"{name}, {block['call']}", "", "", *speed])
        elif name in operations:
            rows.append([f"`{name}`", calls[name]["rust"], calls[name]["go"], *speed])
    figures = ["Portable Rust, Mgas/s", "Go, Mgas/s", "Block, Mgas/s", "Block, times ecrecover"]
    return table(["Operation"], figures, rows)


def method(pricing: Json) -> str:
    errors = [group[client]["error"] for group in pricing["prices"] for client in ("rust", "go")]
    machine = pricing["machine"]
    return (
        f"The margin is {pricing['margin']:g}. Rust ran on {machine['cpu']}, and Go was "
        f"{machine['go']}. The root mean square of a fit's relative errors is "
        f"{median_high(errors):.0%} at the median and {max(errors):.0%} at worst. "
        f"A block has {pricing['block_gas']:,} gas."
    )


def of_pricing(pricing: Json, names: dict[int, str]) -> dict[str, str]:
    specified = [group for group in pricing["prices"] if group["operation"] in names.values()]
    everything = {group["operation"] for group in pricing["prices"]}
    addresses = (
        [f"`{address:#06x}`", f"`EXT{'FIELD' if address >> 8 == 15 else address >> 8}_{name}`"]
        for address, name in sorted(names.items())
    )
    return {
        "addresses": table(["Address", "Name"], [], addresses),
        "gas": gas_table(specified),
        "all-gas": gas_table(pricing["prices"]),
        "python-prices": python_prices(specified),
        "go-prices": go_prices(specified),
        "method": method(pricing),
        "rates": rates(pricing, "derived", set(names.values())),
        "all-rates": rates(pricing, "derived", everything),
        "published-rates": rates(pricing, "published", everything),
    }


def ablation(steps: list[Json]) -> str:
    workloads = list(dict.fromkeys(step["workload"] for step in steps))
    rows: dict[str, list[str]] = {}
    for step in steps:
        gas, kept = step["execution_gas"], ", ".join(step["in_eip"]) or "no"
        row = rows.setdefault(step["step"], [step["step"], "yes" if kept == step["step"] else kept])
        alone = saving(step["software_gas"], gas["alone"])
        row.append(f"{alone} / {saving(gas['eip_without'], gas['eip_with'])}")
    return table(["Candidate", "Specified"], workloads, rows.values())


def costs(operations: list[Json]) -> str:
    def row(cost: Json) -> list[object]:
        sizes = {size["n"]: size for size in cost["sizes"]}
        gas = [sizes.get(n, {}).get(k, "") for n in (1, 16) for k in ("software_gas", "call_gas")]
        return [f"`{cost['operation']}`", *gas]

    figures = [f"{way}, n = {n}" for n in (1, 16) for way in ("Software", "Call")]
    return table(["Operation"], figures, map(row, operations))


def of_report(report: Json) -> dict[str, str]:
    rows = {(row["workload"], row["arithmetic"]): row for row in report["rows"]}
    names = [workload["name"] for workload in report["workloads"]]
    execution, floor, sensitivity = [], [], []
    for name in names:
        software, ours = rows[name, "software"], rows[name, "precompiles"]
        gas = software["execution_gas"], ours["execution_gas"]
        execution.append([name, *gas, saving(*gas)])
        paid = [(software["tx_gas"][fork], ours["tx_gas"][fork]) for fork in FORKS]
        cells = [f"{after:,} ({saving(before, after)})" for before, after in paid]
        floor.append([name, ours["calldata_bytes"], *cells])
        dearer = [saving(gas[0], step["execution_gas"]) for step in ours["dearer"]]
        sensitivity.append([name, saving(*gas), *dearer])
    factors = [f"{step['factor']} times" for step in rows[names[0], "precompiles"]["dearer"]]

    cheapest = []
    for fork in report["cheapest"]:
        arms = fork["software"], fork["precompiles"]
        cells = [f"{arm['tx_gas']:,} ({arm['workload']})" for arm in arms]
        cheapest.append([fork["fork"].title(), *cells, saving(*(arm["tx_gas"] for arm in arms))])

    forks = [f"{fork.title()}: gas (saving)" for fork in FORKS]
    best = ["Cheapest in software", "Cheapest with precompiles", "Saving"]
    return {
        "execution": table(["Verifier"], ["Software", "With precompiles", "Saving"], execution),
        "floor": table(["Transaction"], ["Calldata bytes", *forks], floor),
        "cheapest": table([f"Statement of {names[0]}"], best, cheapest),
        "sensitivity": table(["Execution gas saved"], ["At these prices", *factors], sensitivity),
        "ablation": ablation(report["ablation"]),
        "costs": costs(report["operation_costs"]),
    }
