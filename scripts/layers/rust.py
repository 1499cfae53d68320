"""Which modules of a Rust crate use which, outside comments, strings and tests."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

PARSER = Parser(Language(tree_sitter_rust.language()))
COMMENTS = {"line_comment", "block_comment"}
STRINGS = {"string_literal", "raw_string_literal", "char_literal"}

# The segments of a path. A module's start at the crate's root.
Name = tuple[str, ...]


@dataclass
class Module:
    paths: list[tuple[Name, str]] = field(default_factory=list)  # as written, each with its place
    imports: dict[str, Name] = field(default_factory=dict)
    globs: list[Name] = field(default_factory=list)


def text(node: Node) -> str:
    return (node.text or b"").decode()


def live_children(node: Node) -> Iterator[Node]:
    is_test = False
    for child in node.children:
        if child.type == "attribute_item":
            is_test |= text(child) == "#[cfg(test)]"
        elif child.type not in COMMENTS:
            if not is_test and child.type not in STRINGS:
                yield child
            is_test = False


def leaves(node: Node) -> Iterator[Node]:
    if not node.children:
        yield node
    for child in live_children(node):
        yield from leaves(child)


def paths(tokens: list[Node]) -> Iterator[tuple[Name, str, Node]]:
    """Yields each path of two or more segments, its last name after any `as`, and its last token.

    It reads tokens, since the arguments of a macro have no other structure.
    """
    words = [text(token).removeprefix("$") for token in tokens] + ["", ""]
    groups: list[Name] = []
    path: Name = ()
    for i, token in enumerate(tokens):
        word, before = words[i], words[i - 1]
        if word == "{" and before == "::":
            groups.append(path)
        elif word == "}" and groups:
            groups.pop()
        elif (word.isidentifier() or word == "*") and word != "as" and not (groups and before == "as"):
            start = path if before == "::" else groups[-1] if groups else ()
            path = start if word == "self" and start else (*start, word)
            if start and (words[i + 1] != "::" or words[i + 2] == "<"):
                yield path, words[i + 2] if words[i + 1] == "as" else path[-1], token
        elif word not in ("::", "{"):
            path = ()


class Crate:
    def __init__(self, root: Path, file: Path) -> None:
        self.root = root
        self.modules: dict[Name, Module] = {}
        self.read((), file, file.parent, PARSER.parse(file.read_bytes()).root_node)

    def read(self, name: Name, file: Path, folder: Path, body: Node) -> None:
        module = self.modules.setdefault(name, Module())
        for item in live_children(body):
            if item.type == "mod_item" and (child := item.child_by_field_name("name")):
                self.read_child((*name, text(child)), file, folder / text(child), item.child_by_field_name("body"))
                continue
            for path, alias, token in paths(list(leaves(item))):
                module.paths.append((path, f"{file.relative_to(self.root)}:{token.start_point.row + 1}"))
                if item.type == "use_declaration" and alias == "*":
                    module.globs.append(path[:-1])
                elif item.type == "use_declaration":
                    module.imports[alias] = path

    def read_child(self, name: Name, file: Path, folder: Path, inline: Node | None) -> None:
        if not inline:
            file = folder / "mod.rs" if (folder / "mod.rs").exists() else folder.with_suffix(".rs")
        self.read(name, file, folder, inline or PARSER.parse(file.read_bytes()).root_node)

    def step(self, at: Name, segment: str, depth: int) -> list[Name]:
        """The modules that a name leads through. Imports are followed, so that a re-export hides nothing."""
        if segment in ("crate", "self", "super"):
            return [{"crate": (), "self": at, "super": at[:-1]}[segment]]
        if (*at, segment) in self.modules:
            return [(*at, segment)]
        if segment in self.modules[at].imports:
            return self.walk(at, self.modules[at].imports[segment], depth + 1)
        for glob in self.modules[at].globs if depth == 0 else ():
            if (through := self.walk(at, glob, 1)) and (found := self.step(through[-1], segment, 1)):
                return found
        return []

    def walk(self, at: Name, path: Name, depth: int = 0) -> list[Name]:
        visited: list[Name] = []
        # `use a::a` would lead to itself for ever.
        for segment in path if depth < 8 else ():
            if not (found := self.step(at, segment, depth)):
                break
            visited += found
            at = found[-1]
        return visited

    def uses(self) -> Iterator[tuple[Name, Name, str]]:
        """Yields the module, one that it uses, and the place."""
        for name, module in self.modules.items():
            for path, place in module.paths:
                for used in self.walk(name, path):
                    yield name, used, place
