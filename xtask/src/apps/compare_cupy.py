"""Compares CuPy with NumPy and SciPy. Prints a line for each case, which starts with `agrees` or `differs`."""

import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any

import cupy
import cupyx.scipy.sparse
import numpy
import scipy.sparse
import scipy.stats
from numpy.typing import NDArray

# Takes NumPy or CuPy, and two square matrices of that module.
Operation = Callable[[ModuleType, Any, Any], Any]

SIZE = 100
# The largest error, as a share of the largest expected value. Integers must be equal.
TOLERANCES = {"int32": 0.0, "float32": 1e-5, "float64": 1e-13, "complex64": 1e-5}
REAL = ["int32", "float32", "float64"]
INEXACT = ["float32", "float64", "complex64"]


def sparse(xp: ModuleType, matrix: Any) -> Any:
    """The elements of `matrix` whose real part is above 1, about a sixth of them."""
    thinned = cupy.asnumpy(xp.where(matrix.real > 1, matrix, 0))
    host = scipy.sparse.csr_matrix(thinned)
    return host if xp is numpy else cupyx.scipy.sparse.csr_matrix(host)


OPERATIONS: dict[str, tuple[list[str], Operation]] = {
    "arithmetic": (REAL + ["complex64"], lambda xp, a, b: a * b.T - a[::-1] + b[0]),
    "maths": (INEXACT, lambda xp, a, b: xp.exp(a) * xp.sin(b) + xp.sqrt(abs(a))),
    "where": (REAL, lambda xp, a, b: xp.where(a > b, a, -b)),
    "sum": (REAL + ["complex64"], lambda xp, a, b: abs(a).sum()),
    "sum of columns": (REAL, lambda xp, a, b: a.sum(axis=0)),
    "argmax of rows": (REAL, lambda xp, a, b: a.argmax(axis=1)),
    "cumsum": (REAL, lambda xp, a, b: abs(a).cumsum()),
    "sort": (REAL, lambda xp, a, b: xp.sort(a.ravel())),
    "argsort of rows": (REAL, lambda xp, a, b: xp.take_along_axis(a, xp.argsort(a, axis=1), axis=1)),
    "matmul": (INEXACT, lambda xp, a, b: a[:37] @ b[:, :61]),
    "batched matmul": (INEXACT, lambda xp, a, b: a.reshape(4, 25, SIZE) @ b.reshape(4, SIZE, 25)),
    "fft": (INEXACT, lambda xp, a, b: xp.fft.fft(a)),
    "ifft2": (INEXACT, lambda xp, a, b: xp.fft.ifft2(a[:64, :60])),
    "rfft": (["float32", "float64"], lambda xp, a, b: xp.fft.rfft(a.ravel()[:4096])),
    # The diagonal keeps the system well conditioned, and the reversed rows need pivoting.
    "solve": (INEXACT, lambda xp, a, b: xp.linalg.solve((a + 30 * xp.eye(SIZE, dtype=a.dtype))[::-1], b[:, :3])),
    "sparse times vector": (INEXACT, lambda xp, a, b: sparse(xp, a) @ b[0]),
    "sparse times dense": (INEXACT, lambda xp, a, b: sparse(xp, a) @ b),
    "sparse times sparse": (INEXACT, lambda xp, a, b: (sparse(xp, a) @ sparse(xp, b)).toarray()),
}

# CuPy's engines give other numbers than NumPy's, so each sample is tested against SciPy's distribution.
DISTRIBUTIONS: dict[str, tuple[Callable[[Any, int], Any], Any]] = {
    "uniform": (lambda state, size: state.uniform(2, 5, size), scipy.stats.uniform(2, 3)),
    "normal": (lambda state, size: state.normal(1, 2, size), scipy.stats.norm(1, 2)),
    "gamma": (lambda state, size: state.gamma(3, 2, size), scipy.stats.gamma(3, scale=2)),
}


def matrices(dtype: str) -> list[NDArray[Any]]:
    real, imaginary = numpy.random.default_rng(1).standard_normal((2, 2, SIZE, SIZE))
    values = {"int32": real * 1000, "complex64": real + 1j * imaginary}.get(dtype, real)
    return list(values.astype(dtype))


def check_operation(operation: Operation, dtype: str) -> None:
    inputs = matrices(dtype)
    expected = operation(numpy, *inputs)
    result = operation(cupy, *map(cupy.asarray, inputs)).get()
    numpy.testing.assert_allclose(result, expected, rtol=0, atol=TOLERANCES[dtype] * abs(expected).max())


def check_distribution(draw: Callable[[Any, int], Any], distribution: Any) -> None:
    first, again, other = (draw(cupy.random.RandomState(seed), 100_000).get() for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any(), "the seed does not decide the numbers"
    assert scipy.stats.kstest(first, distribution.cdf).pvalue > 0.001, "the numbers have another distribution"


def report(name: str, check: Callable[..., None], *arguments: object) -> None:
    try:
        check(*arguments)
    except Exception:  # noqa: BLE001 - A case that raises anything has failed, and the others still run.
        traceback.print_exc()
        print(f"differs: {name}", flush=True)
    else:
        print(f"agrees: {name}", flush=True)


def main() -> None:
    for name, (dtypes, operation) in OPERATIONS.items():
        for dtype in dtypes:
            report(f"{name}, {dtype}", check_operation, operation, dtype)
    for name, (draw, distribution) in DISTRIBUTIONS.items():
        report(name, check_distribution, draw, distribution)


if __name__ == "__main__":
    main()
