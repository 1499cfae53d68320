"""A program on Python's libceed wheel. Usage: helmholtz.py RESOURCE [RESULTS.npz]

It solves (K + M) u = M f on a bent cube of hexahedra, and knows nothing of ferroceed.
"""

import sys

import libceed
import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

DIM, CELLS, P, Q = 3, 3, 3, 4
NUM_ELEM, SIDE = CELLS**DIM, CELLS * (P - 1) + 1
NUM_NODES = SIDE**DIM


def element_nodes() -> NDArray[np.int32]:
    grid = np.arange(NUM_NODES, dtype=np.int32).reshape((SIDE,) * DIM)
    windows = np.lib.stride_tricks.sliding_window_view(grid, (P,) * DIM)
    return windows[:: P - 1, :: P - 1, :: P - 1].flatten()


def coordinates() -> Values:
    straight = np.indices((SIDE,) * DIM)[::-1].reshape(DIM, -1) / (SIDE - 1)
    return straight + 0.1 * np.sin(2 * np.roll(straight, 1, axis=0))


class Form:
    """An operator from libCEED's gallery, with its quadrature data."""

    def __init__(self, ceed: libceed.Ceed, build: str, apply: str, size: int, fields: list[str]) -> None:
        self.ceed = ceed
        mesh, mesh_basis = self.space(DIM)
        length = NUM_ELEM * Q**DIM * size
        strides = np.array([1, Q**DIM, Q**DIM * size], dtype=np.int32)
        points = ceed.StridedElemRestriction(NUM_ELEM, Q**DIM, size, length, strides)
        q_data = ceed.Vector(length)

        setup = ceed.Operator(ceed.QFunctionByName(build))
        setup.set_field("dx", mesh, mesh_basis, libceed.VECTOR_ACTIVE)
        setup.set_field("weights", libceed.ELEMRESTRICTION_NONE, mesh_basis, libceed.VECTOR_NONE)
        setup.set_field("qdata", points, libceed.BASIS_NONE, libceed.VECTOR_ACTIVE)
        setup.apply(self.vector(coordinates().flatten()), q_data)

        nodes, basis = self.space(1)
        self.operator = ceed.Operator(ceed.QFunctionByName(apply))
        self.operator.set_field("qdata", points, libceed.BASIS_NONE, q_data)
        for field in fields:
            self.operator.set_field(field, nodes, basis, libceed.VECTOR_ACTIVE)

    def space(self, num_comp: int) -> tuple[libceed.ElemRestriction, libceed.Basis]:
        length = num_comp * NUM_NODES
        restriction = self.ceed.ElemRestriction(NUM_ELEM, P**DIM, num_comp, NUM_NODES, length, element_nodes())
        basis = self.ceed.BasisTensorH1Lagrange(DIM, num_comp, P, Q, libceed.GAUSS)
        return restriction, basis

    def vector(self, values: Values) -> libceed.Vector:
        vector = self.ceed.Vector(len(values))
        vector.set_array(values)
        return vector

    def __call__(self, u: Values) -> Values:
        v = self.ceed.Vector(NUM_NODES)
        self.operator.apply(self.vector(u), v)
        with v.array_read() as values:
            return np.array(values)


def solve(stiffness: Form, mass: Form, load: Values, tolerance: float) -> Values:
    """Conjugate gradients, to a residual of `tolerance` times the load."""
    u, residual, direction = np.zeros_like(load), load, load
    for _ in range(NUM_NODES):
        image = stiffness(direction) + mass(direction)
        before = residual @ residual
        step = before / (direction @ image)
        u, residual = u + step * direction, residual - step * image
        if np.linalg.norm(residual) <= tolerance * np.linalg.norm(load):
            return u
        direction = residual + (residual @ residual) / before * direction
    raise RuntimeError("conjugate gradients did not converge")


def main(resource: str, results: str = "") -> None:
    ceed = libceed.Ceed(resource)
    mass = Form(ceed, "Mass3DBuild", "MassApply", 1, ["u", "v"])
    stiffness = Form(ceed, "Poisson3DBuild", "Poisson3DApply", 6, ["du", "dv"])
    # The gradient of x has length 1, so both of these are the volume.
    x, one = coordinates()[0], np.ones(NUM_NODES)
    np.testing.assert_allclose(x @ stiffness(x), one @ mass(one), rtol=1e-13)
    assert 0.9 < one @ mass(one) < 1.1
    print("The result is right.")
    if not results:
        return
    f = np.random.default_rng(1).uniform(-1, 1, NUM_NODES)
    solution = solve(stiffness, mass, mass(f), tolerance=1e-13)
    np.savez(results, mass=mass(f), stiffness=stiffness(f), solution=solution)


if __name__ == "__main__":
    main(*sys.argv[1:])
