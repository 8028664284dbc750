"""Evaluators are kept from call to call, and each call that is under way has one to itself."""

import numbers
import warnings
from collections.abc import Callable

from ._library import (
    INACCURATE,
    OK,
    AccuracyWarning,
    Error,
    Owner,
    Progress,
    SceneError,
    encode,
    library,
    texts,
)
from ._progress import Bar, Watcher
from ._scene import Compiled

ProgressOption = bool | Callable[[float], object]

_USERS_FRAME = 3  # above `evaluate` and the public call


class _Evaluator(Owner):
    def __init__(self, device: str, threads: int) -> None:
        self.error = Error()
        super().__init__(library.qf_evaluator_free)
        self.pointer.value = library.qf_evaluator_create(encode(device), threads, self.error)
        if not self.pointer:
            raise self.error.exception()
        self.watcher = Watcher()
        self._callback = Progress(self.watcher.start())
        library.qf_evaluator_watch(self.pointer, self._callback, None)


_idle: dict[tuple[str, int], list[_Evaluator]] = {}


def whole_number(name: str, value: object) -> int:
    """One that fits C's int. The library checks the range that matters."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not 0 <= int(value) < 2**31:
        raise SceneError(f"{name} is {value!r}, but must be a positive whole number below 2**31")
    return int(value)


def evaluate(
    function: Callable[..., int],
    scene: Compiled,
    arguments: tuple[object, ...],
    device: str,
    threads: int | None,
    progress: ProgressOption,
) -> None:
    """Calls `function(evaluator, scene, *arguments, error)`, and raises or warns as it says."""
    if not isinstance(device, str):
        raise SceneError(f'device is {device!r}, but must be text such as "cpu", "gpu" or "gpu:1"')
    choice = (device, 0 if threads is None else whole_number("threads", threads))
    try:
        evaluator = _idle[choice].pop()
    except LookupError:
        evaluator = _Evaluator(*choice)

    watcher, bar = evaluator.watcher, Bar()
    watcher.listener = progress if callable(progress) else bar if progress else None
    try:
        status = function(evaluator.pointer, scene.pointer, *arguments, evaluator.error)
    finally:
        watcher.listener = None
        bar.wipe()
    if watcher.exception:
        raise watcher.exception
    notices = texts(library.qf_evaluator_warning, evaluator.pointer)
    failure = evaluator.error.exception() if status != OK else None
    _idle.setdefault(choice, []).append(evaluator)

    for notice in notices:
        warnings.warn(notice, stacklevel=_USERS_FRAME)
    if status == INACCURATE:
        warnings.warn(str(failure), AccuracyWarning, stacklevel=_USERS_FRAME)
    elif failure:
        raise failure
