"""Bad input raises a fitting exception at its own line."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import poisson

import perch
from perch.sparse import csr_array
from perch.sparse import linalg as solvers

AxisError = np.exceptions.AxisError


def names():
    return {
        "np": np,
        "perch": perch,
        "solvers": solvers,
        "csr_array": csr_array,
        "s": perch.asarray(1.0),
        "x": perch.asarray(np.ones(4)),
        "A": perch.asarray(np.ones((3, 4))),
        "i": perch.asarray(np.ones(4, np.int8)),
        "z": perch.asarray(np.ones(4, complex)),
        "S": csr_array(poisson(2)),
    }


MISTAKES = {
    perch.ShapeError: [
        "x + A[:, 0]",
        "A @ A",
        "x @ x[:1]",
        "x @ 2",
        "x[...] = A",
        "x += A",
        "A.reshape(5, -1)",
        "A.reshape(-1, -1)",
        "x.diagonal()",
        "x[:0].max()",
        "perch.zeros((2, 2, 2))",
        "perch.zeros(-1)",
        "perch.zeros((2**40, 2**40))",
        "perch.asarray(np.ones((1, 1, 1)))",
        "perch.concatenate([x, A])",
        "perch.linalg.solve(A, x)",
        "perch.linalg.det(A)",
        "perch.linalg.eigh(x)",
        "perch.linalg.inv(s)",
        "perch.fft.fft(x, 0)",
        "perch.fft.fft(x[:0])",
        "S @ A",
        "S @ s",
        "S + csr_array((2, 2))",
        "solvers.cg(S, A)",
        "solvers.cg(A, A[:, 0])",
        "solvers.cg(S, x, x[1:])",
        "solvers.jacobi(A)",
    ],
    IndexError: [
        "x[4]",
        "x[-5]",
        "x[2**70]",
        "x[0, 0]",
        "x[1.5]",
        "x['a']",
        "x[True]",
        "x[x]",
        "x[..., ...]",
        "A[None]",
        "A[[0], [0]]",
        "x[[True]]",
    ],
    TypeError: [
        "perch.Array()",
        "perch.Array.__new__(perch.Array).shape",
        "perch.asarray(['a'])",
        "perch.asarray([None])",
        "perch.zeros(2.5)",
        "perch.zeros(2, device='gpu')",
        "x + 'a'",
        "x + None",
        "x & x",
        "z < z",
        "z.max()",
        "z.astype(float)",
        "x[0] = 1j",
        "i += 0.5",
        "i ** i",
        "len(s)",
        "list(s)",
        "hash(x)",
        "x.sum(out=x)",
        "perch.fft.rfft(z)",
        "perch.random.random(2, seed=1, dtype=int)",
        "csr_array(S, dtype=int)",
        "S * x",
        "solvers.lsqr(abs, x)",
    ],
    ValueError: [
        "x[::0]",
        "i ** -1",
        "i[0] = float('nan')",
        "z.real[0] = 1",
        "perch.matmul(A, x, precision='low')",
        "perch.linalg.norm(x, 'fro')",
        "perch.random.random(2, seed=-1)",
        "solvers.cg(S, x, rtol=float('nan'))",
        "solvers.cg(S, x, maxiter=-1)",
        "solvers.gmres(S, x, restart=0)",
    ],
    OverflowError: ["i + 128", "i[0] = -129", "x * 10**400"],
    AxisError: ["x.sum(1)", "A.argmax(-3)", "perch.sort(s)", "perch.fft.fft2(x)"],
    MemoryError: ["perch.zeros(2**50)"],
}


@pytest.mark.filterwarnings("ignore:nanobind. attempted to access an uninitialized")
@pytest.mark.parametrize(
    ("expected", "line"), [(kind, line) for kind, lines in MISTAKES.items() for line in lines]
)
def test_a_mistake_raises(expected, line):
    with pytest.raises(expected):
        exec(line, names())


def test_a_preconditioner_must_fit_its_system():
    M = solvers.jacobi(poisson(2))
    with pytest.raises(perch.ShapeError):
        solvers.cg(poisson(3), np.ones(9), M=M)
    with pytest.raises(TypeError, match="float64"):
        solvers.cg(poisson(2, "float32"), np.ones(4, np.float32), M=M)


def public_functions():
    for module in (perch, perch.linalg, perch.fft, perch.random, perch.sparse, solvers):
        found = (getattr(module, name) for name in module.__all__)
        yield from (each for each in found if getattr(each, "__module__", "").startswith("perch"))
    yield from (getattr(perch.Array, name) for name in vars(perch.Array) if name != "__new__")


ODD_ARGUMENTS = [
    *("s", "x", "A", "S", "x[:0]", "A[:0]", "A[:, :0]", "A[:0, :0]", "A[:1, :1]", "A[:, :3]"),
    *("A[:, :3] * np.nan", "csr_array((0, 0))", "csr_array((4, 4))", "None", "0", "-1", "2**62"),
    *("-2**63", "2**64", "np.nan", "'a'", "()", "(2, 2)", "[[]]", "...", "abs", "float"),
]


@pytest.mark.thorough
@settings(max_examples=5000)
@given(
    st.sampled_from([each for each in public_functions() if callable(each)]),
    st.lists(st.sampled_from(ODD_ARGUMENTS), min_size=1, max_size=3),
)
def test_any_call_gives_a_result_or_an_ordinary_exception(function, arguments):
    known = names()
    try:
        result = function(*(eval(each, known) for each in arguments))
    except Exception as refusal:
        assert not isinstance(refusal, SystemError | perch.BuildError | perch.DeviceError)
    else:
        if isinstance(result, perch.Array):
            assert np.asarray(result).shape == result.shape
