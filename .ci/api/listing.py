"""Prints a line for each promise of the public API, from rustdoc's JSON files.

A release is compatible if its listing has every line of the earlier one. So what may not grow,
such as an exhaustive enum, is one line, and what may grow is a line for each member.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Node = dict[str, Any]
AUTO_TRAITS = {"Send", "Sync", "Unpin", "UnwindSafe", "RefUnwindSafe"}


def commas(nodes: Iterable[Any]) -> str:
    return ", ".join(filter(None, map(text, nodes)))


def text(node: Any) -> str:
    """A type, a bound or a signature. Types lose their module, which may be private and move."""
    match node:
        case str() | int():
            return str(node)
        case list():
            return commas(node)
        case {"path": str(path), "args": args}:
            return path.rpartition("::")[2] + (f"<{inner}>" if (inner := text(args)) else "")
        case {"borrowed_ref": {"lifetime": life, "is_mutable": mutable, "type": inner}}:
            return "&" + " ".join(filter(None, [life, "mut" * mutable, text(inner)]))
        case {"inputs": inputs, "output": output}:
            types = [each[1] if isinstance(each, list) else each for each in inputs]
            return f"({commas(types)})" + (f" -> {text(output)}" if output else "")
        case {"slice": item}:
            return f"[{text(item)}]"
        case {"array": {"type": item, "len": length}}:
            return f"[{text(item)}; {length}]"
        case {"tuple": items}:
            return f"({commas(items)})"
        case {"impl_trait": inner} | {"dyn_trait": inner}:
            return f"{next(iter(node)).removesuffix('_trait')} {text(inner)}"
        case {"kind": {"type": {"is_synthetic": True}}}:
            return ""
        case dict():
            return commas(
                value for key, value in node.items() if value not in (None, False, "none")
            )
    return ""


class Crate:
    def __init__(self, file: Path) -> None:
        tree = json.loads(file.read_text())
        self.index: dict[str, Node] = tree["index"]
        self.root = self.index[str(tree["root"])]

    def items(self, ids: Iterable[int | None]) -> list[Node]:
        return [self.index[str(each)] for each in ids if str(each) in self.index]

    def lines(self, item: Node, path: str) -> Iterator[str]:
        ((kind, body),) = item["inner"].items()
        match kind:
            case "module":
                yield from self.members(body["items"], path)
            case "use":
                for target in self.items([body["id"]]):
                    yield from self.lines(target, path)
            case "function":
                bounds = text(body["generics"])
                yield f"fn {path}{text(body['sig'])}" + (f" where {bounds}" if bounds else "")
                yield from [f"const fn {path}"] * body["header"]["is_const"]
            case "struct" | "enum" | "variant":
                yield f"{kind} {path}"
                yield from self.parts(item, body, path)
                yield from self.implementations(body.get("impls", []), path)
            case "trait":
                methods = [
                    (m["name"], m["inner"].get("function", {})) for m in self.items(body["items"])
                ]
                required = sorted(name for name, method in methods if not method.get("has_body"))
                yield f"trait {path}: {text(body['bounds'])} requires {commas(required)}"
                yield from self.members(body["items"], path)
            case "struct_field":
                yield f"field {path}: {text(body)}"
            case _:
                yield f"{kind} {path}: {text(body.get('type')) if isinstance(body, dict) else ''}"

    def members(self, ids: Iterable[int | None], path: str) -> Iterator[str]:
        for member in self.items(ids):
            name = member["name"] or member["inner"]["use"]["name"]
            yield from self.lines(member, f"{path}::{name}")

    def parts(self, item: Node, body: Node, path: str) -> Iterator[str]:
        """The variants or the fields, and whether a caller may rely on there being no others."""
        shape = body if "variants" in body else body["kind"]
        if isinstance(shape, str):
            return
        shape = shape.get("plain") or shape.get("struct") or shape
        ids = shape.get("variants") or shape.get("fields") or shape.get("tuple") or []
        hidden = shape.get("has_stripped_fields") or shape.get("has_stripped_variants")
        yield from self.members(ids, path)
        if not (hidden or None in ids or "non_exhaustive" in item["attrs"]):
            yield f"only {path} {{ {commas(part['name'] for part in self.items(ids))} }}"

    def implementations(self, ids: Iterable[int], path: str) -> Iterator[str]:
        for body in (item["inner"]["impl"] for item in self.items(ids)):
            trait = text(body["trait"])
            if not trait:
                yield from self.members(body["items"], path)
            # The marker lets a constant be a pattern, and a derive adds it unasked.
            elif not (
                body["blanket_impl"] or body["is_negative"] or trait == "StructuralPartialEq"
            ):
                if trait in AUTO_TRAITS or not body["is_synthetic"]:
                    yield f"impl {path}: {trait}"


if __name__ == "__main__":
    crates = [Crate(Path(file)) for file in sys.argv[1:]]
    found = {line for crate in crates for line in crate.lines(crate.root, crate.root["name"])}
    print("\n".join(sorted(line.strip() for line in found)))
