"""Statements together: `fuse` and `record`."""

import contextlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import ParamSpec, TypeVar, overload

from . import _core
from ._errors import Error

P = ParamSpec("P")
R = TypeVar("R")


class Recording:
    """Statements that `record` has planned. Each call enqueues them."""

    def __init__(self) -> None:
        self._script: _core.Script | None = None

    def __call__(self) -> None:
        """Runs the statements on their arrays as they are now."""
        if self._script is None:
            raise Error("this recording has not ended, or has failed")
        self._script.run()


@contextlib.contextmanager
def _fusing() -> Iterator[None]:
    block = _core.enter_block(False)
    try:
        yield
    finally:
        _core.leave_block(block, False)


@contextlib.contextmanager
def _recording() -> Iterator[Recording]:
    made = Recording()
    block = _core.enter_block(True)
    try:
        yield made
    except BaseException:
        _core.leave_block(block, True)
        raise
    made._script = _core.leave_block(block, False)


@overload
def fuse() -> AbstractContextManager[None]: ...
@overload
def fuse(function: Callable[P, R], /) -> Callable[P, R]: ...
def fuse(function: Callable[P, R] | None = None, /) -> object:
    """Plans this thread's statements together, so that they share kernels.

    Write `with fuse():` around them, or `@fuse` above a function. A read by the host first runs
    the statements before it, and so does an exception.
    """
    return _fusing() if function is None else _fusing()(function)


@overload
def record() -> AbstractContextManager[Recording]: ...
@overload
def record(function: Callable[[], object], /) -> Recording: ...
def record(function: Callable[[], object] | None = None, /) -> object:
    """Plans this thread's statements without running them, and gives a `Recording`.

    Write `with record() as step:` around them, or `@record` above a function without arguments,
    which is then called once. Python's numbers are kept as they are now, and arrays are read
    afresh at each call of the recording.
    """
    if function is None:
        return _recording()
    with _recording() as made:
        function()
    return made
