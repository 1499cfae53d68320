"""Palace's five kinds of problem, on the cube of mesh.py."""

from mesh import HIGH_X, HIGH_Y, HIGH_Z, LOW_X, LOW_Y, LOW_Z

PLATES = {"Attributes": [LOW_Z, HIGH_Z]}
PORT = {"Index": 1, "Attributes": [LOW_X], "R": 50.0, "Direction": "+Z", "Excitation": True}
LINE = {"PEC": PLATES, "LumpedPort": [PORT], "Absorbing": {"Attributes": [HIGH_X], "Order": 1}}

# The boundaries, the solver's settings, and a table that must be among the results.
PROBLEMS = {
    "driven": (LINE, {"Samples": [{"Type": "Point", "Freq": [3.0]}]}, "port-S.csv"),
    "eigenmode": (
        {"PEC": {"Attributes": [LOW_X, HIGH_X, LOW_Y, LOW_Z, HIGH_Z]}},
        {"N": 1, "Target": 6.0, "Tol": 1e-11},
        "eig.csv",
    ),
    "electrostatic": (
        {"Ground": {"Attributes": [LOW_Z, HIGH_Z]}, "Terminal": [{"Index": 1, "Attributes": [LOW_X]}]},
        {},
        "terminal-C.csv",
    ),
    "magnetostatic": (
        {
            "PEC": {"Attributes": [LOW_Z, HIGH_Z, HIGH_X]},
            "PMC": {"Attributes": [LOW_Y, HIGH_Y]},
            "SurfaceCurrent": [{"Index": 1, "Attributes": [LOW_X], "Direction": "+Z"}],
        },
        {},
        "terminal-M.csv",
    ),
    "transient": (
        LINE,
        {"Excitation": "Sinusoidal", "ExcitationFreq": 3.0, "MaxTime": 0.06, "TimeStep": 0.02},
        "port-V.csv",
    ),
}


def configuration(problem, mesh, output, resource, is_direct):
    boundaries, settings, _ = PROBLEMS[problem]
    kind = problem.capitalize()
    anisotropic = {"Attributes": [2], "Permittivity": [2.0, 3.0, 2.5], "Permeability": [1.1, 1.6, 1.3]}
    if problem in ("driven", "eigenmode"):
        anisotropic["LossTan"] = 0.01
    linear = {"Tol": 1e-12, "EstimatorTol": 1e-12}
    if is_direct:
        linear |= {"Type": "SuperLU", "MGMaxLevels": 1, "ComplexCoarseSolve": True}
    return {
        "Problem": {"Type": kind, "Output": str(output)},
        "Model": {"Mesh": str(mesh), "L0": 0.01},
        "Domains": {"Materials": [{"Attributes": [1]}, anisotropic]},
        "Boundaries": boundaries,
        "Solver": {
            "Device": "CPU",
            "Backend": resource,
            "Order": 2,
            # Or else Palace would assemble the matrices, and apply those.
            "PartialAssemblyOrder": 1,
            "Linear": linear,
            kind: settings,
        },
    }
