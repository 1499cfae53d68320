"""Checks the direction of calls in the Rust, the kernels and the C programs. Usage: check.py [CHECKOUT]"""

import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from includes import includes
from rust import Crate

# The library's top-level modules. Each may use only those of a later line.
LAYERS = (
    "ffi inspect",
    "loading",
    "callbacks",
    "backend",
    "basis operator host",
    "check report",
    "element launch qfunction",
    "jit",
    "device",
    "library precision settings",
    "log",
    "mpi",
    "environment error process",
)

# What a folder may not include, even through other headers.
FORBIDDEN = {
    "bench": ("tests-c",),
    "tests-c": ("bench",),
    "testbed": ("bench", "tests-c"),
    "kernels/stages": ("kernels/basis", "kernels/operator"),
    "kernels/basis": ("kernels/operator",),
    "kernels/operator": ("kernels/basis",),
}

# For each module, those that it uses, each with one place where it does.
Graph = dict[str, dict[str, str]]


def circles(graph: Graph) -> Iterator[str]:
    """Each is cut once found, so that the next can show."""
    rest = {user: dict(used) for user, used in graph.items()}
    while True:
        try:
            TopologicalSorter(rest).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            places = [rest[user].pop(used) for user, used in zip(circle, circle[1:])]
            yield f"a circle: {' -> '.join(circle)} ({', '.join(places)})"
        else:
            return


def reachable(graph: Graph, start: str) -> list[str]:
    found = [start]
    for module in found:
        found.extend(used for used in graph.get(module, {}) if used not in found)
    return found


def check_includes(root: Path) -> Iterator[str]:
    graph: Graph = {}
    for user, used, place in (
        *includes(root, ["bench", "examples", "testbed", "tests-c"], search=[".", "tests-c"]),
        *includes(root, ["kernels"], search=["kernels"]),
    ):
        graph.setdefault(user, {}).setdefault(used, place)
    yield from circles(graph)

    for folder, barred in FORBIDDEN.items():
        for user in (module for module in graph if Path(module).is_relative_to(folder)):
            for used, place in graph[user].items():
                reached = [Path(module) for module in reachable(graph, used)]
                for other in barred:
                    if any(module.is_relative_to(other) for module in reached):
                        yield f"{folder} may not include {other} ({place})"


def siblings(crate: Crate) -> Graph:
    """A use counts between the two modules where the paths part. So a parent and its child may use each other."""
    graph: Graph = {}
    for user, used, place in crate.uses():
        depth = next((i + 1 for i, (ours, theirs) in enumerate(zip(user, used)) if ours != theirs), 0)
        if depth:
            graph.setdefault("::".join(user[:depth]), {}).setdefault("::".join(used[:depth]), place)
    return graph


def check_rust(root: Path) -> Iterator[str]:
    library = Crate(root, root / "src/lib.rs")
    graph = siblings(library)
    yield from circles(graph)

    layer = {name: index for index, names in enumerate(LAYERS) for name in names.split()}
    for name in (module[0] for module in library.modules if len(module) == 1):
        if name not in layer:
            yield f"{name} is missing from LAYERS in scripts/layers/check.py"
            continue
        for used, place in graph.get(name, {}).items():
            if used in layer and layer[used] <= layer[name]:
                yield f"{name} may not use {used}, which is not in a lower layer ({place})"

    for main in sorted([*root.glob("src/bin/*.rs"), *root.glob("src/bin/*/main.rs")]):
        yield from circles(siblings(Crate(root, main)))


def main() -> int:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[2]).resolve()
    try:
        faults = [*check_includes(root), *check_rust(root)]
    except OSError as error:
        faults = [str(error)]
    print("\n".join(f"FAIL: {fault}" for fault in faults) or "PASS: calls go one way")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
