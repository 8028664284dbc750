"""The calls that compute."""

import itertools
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._archive import Arrays
from ._evaluator import ProgressOption, evaluate, whole_number
from ._library import MAY_SET_SWEPT, Array, Owner, Parameter, SceneError, encode, library
from ._result import Result, Spectrum, Trace
from ._scene import Compiled, Scene, SceneLike, Source, compile_source, merge, source_of

_KEYS_THAT_TAKE_NUMBERS = ("version", "initial", "process", "controls")  # and are no parameters
_MOST_POINTS = 2**30


class _View:
    """Lends one of a result's arrays to NumPy, with no copy."""

    def __init__(self, owner: Owner, array: Array) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "typestr": np.dtype(np.float64).str,
            "shape": tuple(array.shape[: array.rank]),
            "data": (array.data, False),
        }


def unpack(result: Owner) -> tuple[Arrays, dict[str, Any]]:
    listed = itertools.takewhile(
        bool, (library.qf_result_array(result.pointer, i) for i in itertools.count())
    )
    arrays = {array[0].name.decode(): np.asarray(_View(result, array[0])) for array in listed}
    return arrays, json.loads(library.qf_result_info(result.pointer))


def _scene_of(result: Owner) -> Scene:
    return Scene._of(Source(library.qf_scene_json(library.qf_result_scene(result.pointer))))


def run(
    scene: SceneLike,
    *,
    device: str = "auto",
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
    progress: ProgressOption = True,
    **parameters: Any,
) -> Result:
    """Computes a scene's sweep and its `process`, as `qfringe run` does.

    Args:
        scene: A Scene, or whatever makes one: a gallery name, a path or a dict.
        device: "cpu", "gpu", "gpu:1", or "auto" for a GPU where there is one.
        threads: For the processors; all of them if left out.
        set: Changes by dotted path, such as `{"solver.method": "jumps"}`. It also reaches a parameter that is
            named like one of these options.
        progress: Whether long work shows a bar on standard error, or a function that gets the share done.
        **parameters: New values: numbers, or text such as "13 MHz".

    Raises:
        SceneError: The scene or a value is not valid.

    Warns:
        AccuracyWarning: The scene's tolerance was not met.
    """
    changed = Scene._of(source_of(scene, merge(set, parameters)))
    result = Owner(library.qf_result_free)
    evaluate(library.qf_run, changed._compiled, (result.pointer,), device, threads, progress)
    return Result(changed, *unpack(result))


def trace(
    scene: SceneLike,
    *,
    samples: int = 1000,
    device: str = "auto",
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
    progress: ProgressOption = True,
    **parameters: Any,
) -> Trace:
    """Follows one point through time, on one processor, as `qfringe trace` does.

    A swept parameter comes from this call, else from `view.probe`, else from the scene's `parameters`.
    `samples` counts the times from 0 to the end, both included. The other arguments are those of `run`.
    """
    compiled = compile_source(source_of(scene, merge(set, parameters)), MAY_SET_SWEPT)
    result = Owner(library.qf_result_free)
    arguments = (whole_number("samples", samples), result.pointer)
    evaluate(library.qf_trace, compiled, arguments, device, threads, progress)
    return Trace(_scene_of(result), *unpack(result))


def spectrum(
    scene: SceneLike,
    *,
    device: str = "auto",
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
    progress: ProgressOption = True,
    **parameters: Any,
) -> Spectrum:
    """Follows every Floquet mode along `sweep.x`, as `qfringe spectrum` does.

    The parameters of the other axes are taken as in `trace`. The arguments are those of `run`.
    """
    compiled = compile_source(source_of(scene, merge(set, parameters)), MAY_SET_SWEPT)
    result = Owner(library.qf_result_free)
    evaluate(library.qf_spectrum, compiled, (result.pointer,), device, threads, progress)
    return Spectrum(_scene_of(result), *unpack(result))


def _real_array(name: str, value: Any) -> NDArray[np.float64]:
    try:
        array = np.asarray(value)
    except ValueError as cause:
        raise SceneError(f"{name} must be a number or an array of numbers ({cause})") from cause
    if array.dtype.kind not in "iuf" or np.ma.is_masked(value):
        found = "masked values" if array.dtype.kind in "iuf" else f"values of the type {array.dtype}"
        raise SceneError(f"{name} has {found}, but must be a real number or an array of them")
    return array.astype(np.float64, copy=False)


def _split(changes: dict[str, Any]) -> tuple[Arrays, dict[str, Any]]:
    """The parameters' numbers, which need no new scene, and all other changes."""
    numbers, edits = {}, {}
    for path, value in changes.items():
        name = path.removeprefix("parameters.")
        is_parameter = name.isidentifier() and name.lower() not in _KEYS_THAT_TAKE_NUMBERS
        if is_parameter and not (value is None or isinstance(value, (str, dict))):
            numbers[name] = _real_array(name, value)
        else:
            edits[path] = value
    return numbers, edits


def _broadcast_shape(numbers: Arrays) -> tuple[int, ...]:
    try:
        shape = np.broadcast(*numbers.values()).shape
    except ValueError as cause:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in numbers.items())
        raise SceneError(f"the shapes do not broadcast together: {shapes}") from cause
    if math.prod(shape) > _MOST_POINTS:
        raise SceneError(f"the arguments broadcast to the shape {shape}, but may have at most 2**30 points")
    return shape


def _compile_for_points(scene: SceneLike, edits: dict[str, Any], numbers: Arrays) -> Compiled:
    try:
        return compile_source(source_of(scene, edits), MAY_SET_SWEPT)
    except SceneError:  # a model may leave one of its own parameters to the call
        first = {name: array.flat[0] if array.size else 1 for name, array in numbers.items()}
    return compile_source(source_of(scene, {**edits, **first}), MAY_SET_SWEPT)


def solve(
    scene: SceneLike,
    *,
    device: str = "auto",
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
    progress: ProgressOption = True,
    **parameters: Any,
) -> NDArray[np.float64]:
    """The scene's observable at any points.

    The parameters may be arrays, which broadcast together to the shape of the answer. `sweep` and `process`
    are ignored, so a parameter that the scene only sweeps needs a value here. The precision is double unless
    the scene says "single", so finite differences work. The other arguments are those of `run`.
    """
    numbers, edits = _split(merge(set, parameters))
    values = np.empty(_broadcast_shape(numbers))
    compiled = _compile_for_points(scene, edits, numbers)
    listed = (Parameter * len(numbers))()
    for index, (name, array) in enumerate(numbers.items()):
        if array.size != 1 and array.shape != values.shape:
            array = np.broadcast_to(array, values.shape)
        numbers[name] = array = np.require(array, requirements=("C", "A"))  # which keeps it alive
        listed[index] = Parameter(encode(name), array.ctypes.data, array.size)
    arguments = (listed, len(listed), values.size, values.ctypes.data, None)
    evaluate(library.qf_solve, compiled, arguments, device, threads, progress)
    return values
