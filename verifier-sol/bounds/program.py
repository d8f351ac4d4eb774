"""Rendered sources, as solc parses them."""

from __future__ import annotations

import json
import posixpath
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

Node = dict[str, Any]
# The text of each file of a build, by its path.
Sources = dict[str, str]


def parse(texts: Iterable[str]) -> dict[str, Node]:
    """The syntax tree of each distinct text, from one run of solc."""
    names = {text: f"{i}.sol" for i, text in enumerate(dict.fromkeys(texts))}
    request = {
        "language": "Solidity",
        "sources": {name: {"content": text} for text, name in names.items()},
        "settings": {"stopAfter": "parsing", "outputSelection": {"*": {"": ["ast"]}}},
    }
    # Files, because solcjs can exit before a pipe has drained.
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as taken:
        json.dump(request, given)
        given.seek(0)
        subprocess.run(["solcjs", "--standard-json"], stdin=given, stdout=taken, check=True)
        taken.seek(0)
        answer = taken.read()
    output = json.loads(answer[answer.index("{") :])
    for error in output.get("errors", []):
        if error["severity"] == "error":
            raise SystemExit(error["formattedMessage"])
    return {text: output["sources"][name]["ast"] for text, name in names.items()}


def walk(node: Node | list[Any]) -> Iterator[Node]:
    """The node and all below it."""
    if isinstance(node, dict) and "nodeType" in node:
        yield node
    for child in node.values() if isinstance(node, dict) else node:
        if isinstance(child, dict | list):
            yield from walk(child)


@dataclass(frozen=True)
class Definition:
    """A function, a constant or a struct, and where it stands."""

    path: str
    library: str
    node: Node

    @property
    def name(self) -> str:
        return f"{self.library}.{self.node['name']}".lstrip(".")

    @property
    def parameters(self) -> list[Node]:
        return list(self.node["parameters"]["parameters"])

    @property
    def results(self) -> list[Node]:
        return list(self.node["returnParameters"]["parameters"])


class Program:
    """The definitions of one build, by qualified name."""

    def __init__(self, sources: Sources, trees: dict[str, Node]) -> None:
        self.sources = sources
        self.functions: dict[str, list[Definition]] = {}
        self.constants: dict[str, Definition] = {}
        self.structs: dict[str, Definition] = {}
        self.libraries: set[str] = set()
        # The libraries that a `using` attaches to a type.
        self.attached: set[str] = set()
        self._imports: dict[str, list[str]] = {path: [] for path in sources}
        self._paths: dict[str, str] = {}
        for path, text in sources.items():
            self._paths[trees[text]["src"].split(":")[2]] = path
            self._collect(path, "", trees[text])

    def _collect(self, path: str, library: str, parent: Node) -> None:
        for node in parent["nodes"]:
            definition = Definition(path, library, node)
            match node["nodeType"]:
                case "ImportDirective":
                    relative = posixpath.join(posixpath.dirname(path), node["file"])
                    self._imports[path].append(posixpath.normpath(relative))
                case "ContractDefinition":
                    self.libraries.add(node["name"])
                    self._collect(path, node["name"], node)
                case "UsingForDirective":
                    self.attached.add(node["libraryName"]["name"])
                case "FunctionDefinition" | "ModifierDefinition":
                    self.functions.setdefault(definition.name, []).append(definition)
                case "VariableDeclaration" | "StructDefinition" as kind:
                    table = self.structs if kind == "StructDefinition" else self.constants
                    if table.setdefault(definition.name, definition) is not definition:
                        raise SystemExit(f"{path}: a second `{definition.name}`; rename one")

    def needs(self, path: str) -> frozenset[str]:
        """The texts of a file and of all that it imports."""
        paths = [path]
        for found in paths:
            paths.extend(set(self._imports[found]) - set(paths))
        return frozenset(self.sources[found] for found in paths)

    def locate(self, place: str) -> str:
        """The file and the line of one of solc's source ranges."""
        offset, _, file = place.split(":")
        path = self._paths[file]
        line = self.sources[path].encode().count(b"\n", 0, int(offset)) + 1
        return f"{path}:{line}"
