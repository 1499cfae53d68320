"""A unit cube of two materials, in MFEM's format. No two elements are alike, but the cube's faces are flat."""

import itertools
import math
from collections import Counter

LOW_X, HIGH_X, LOW_Y, HIGH_Y, LOW_Z, HIGH_Z = range(1, 7)
CELLS = (3, 2, 2)

# A cell's corners are numbered as those of MFEM's hexahedron, and its centre comes last.
CORNERS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1), (0.5, 0.5, 0.5)]
HEX_FACES = ["3210", "0154", "1265", "2376", "3047", "4567"]

# MFEM's number for each shape, its faces, and the elements that fill a cell.
SHAPES = {
    "tet": (4, ["123", "032", "013", "021"], ["0126", "0236", "0376", "0746", "0456", "0516"]),
    "hex": (5, HEX_FACES, ["01234567"]),
    "wedge": (6, ["021", "345", "0143", "1254", "2035"], ["012456", "023467"]),
    "pyramid": (7, ["3210", "014", "124", "234", "304"], [face[::-1] + "8" for face in HEX_FACES]),
}
# These meet in quadrilaterals, so they can lie side by side.
MIXED = ["hex", "wedge", "pyramid"]


def pick(places, digits):
    return tuple(places[int(digit)] for digit in digits)


def elements(shape):
    for cell in itertools.product(*map(range, CELLS)):
        geometry, faces, filling = SHAPES[MIXED[cell[0]] if shape == "mixed" else shape]
        corners = [tuple(start + step for start, step in zip(cell, corner)) for corner in CORNERS]
        for digits in filling:
            vertices = pick(corners, digits)
            # A corner between the materials keeps any field from being found exactly, and its error from being noise.
            yield 1 + (cell[0] > 0 and cell[1] > 0), geometry, vertices, [pick(vertices, face) for face in faces]


def side_of(face):
    planes = [(axis, end) for axis, cells in enumerate(CELLS) for end in (0, cells)]
    return next(side for side, (axis, end) in enumerate(planes, LOW_X) if all(vertex[axis] == end for vertex in face))


def position(vertex):
    phase = 1.3 * vertex[0] + 2.1 * vertex[1] + 3.4 * vertex[2]
    for axis, (place, cells) in enumerate(zip(vertex, CELLS)):
        yield (place + (0.12 * math.sin(phase + axis) if 0 < place < cells else 0)) / cells


def mesh_text(shape):
    volumes = list(elements(shape))
    faces = [face for *_, own in volumes for face in own]
    uses = Counter(map(frozenset, faces))
    boundary = [(side_of(face), len(face) - 1, face) for face in faces if uses[frozenset(face)] == 1]
    vertices = sorted({vertex for face in faces for vertex in face})

    def section(name, rows):
        lines = [[attribute, geometry, *map(vertices.index, own)] for attribute, geometry, own, *_ in rows]
        return [[name], [len(rows)], *lines]

    lines = [["MFEM mesh v1.0"], ["dimension"], [3], *section("elements", volumes), *section("boundary", boundary)]
    lines += [["vertices"], [len(vertices)], [3], *map(position, vertices)]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)
