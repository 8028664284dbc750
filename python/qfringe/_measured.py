"""A measured file's map. The program reads more forms of file, and converts them for this."""

import itertools
import re
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._formats import Named, arrays_in
from ._library import SceneError

Choice = str | int | None
_LEAST_FILLING = 0.6  # of a grid. Axes whose rounding differs between rows fill half of it or less.
_PARTS = {"i": "q", "re": "im", "real": "imag"}


class Measurement(NamedTuple):
    """A measured map or curve.

    Attributes:
        x: Rising.
        y: Rising, or None for a curve.
        values: values[j, i] is at (x[i], y[j]). They may be complex, and are NaN where a point is missing.
    """

    x: NDArray[np.float64]
    y: NDArray[np.float64] | None
    values: NDArray[Any]


def _leaf(array: Named) -> str:
    return array.name.rpartition("/")[2]


def _find(arrays: list[Named], choice: str | int) -> Named:
    """By its name, the last part of that, or its place from 1."""
    for found in (
        [array for array in arrays if array.name == choice],
        [array for array in arrays if _leaf(array) == choice],
        [array for place, array in enumerate(arrays, 1) if str(place) == str(choice)],
    ):
        if len(found) == 1:
            return found[0]
    raise ValueError(f"{choice!r} names no one array")


def _others(arrays: list[Named], *taken: Named | None) -> list[Named]:
    return [array for array in arrays if all(array is not each for each in taken)]


def _is_monotonic(array: Named) -> bool:
    steps = np.diff(array.numbers.ravel())
    return bool((steps > 0).all() or (steps < 0).all())


def make_grid(x: NDArray[Any], y: NDArray[Any]) -> bool:
    placed = ~np.isnan(x + y)
    columns, rows = np.unique(x[placed]).size, np.unique(y[placed]).size
    filled = np.unique(x[placed] + 1j * y[placed]).size
    return min(columns, rows) > 1 and filled >= _LEAST_FILLING * columns * rows


def _loops(peers: list[Named], x: Named | None, y: Named | None) -> tuple[Named, Named | None]:
    """Among arrays that have a number for each point."""
    candidates = [array for array in peers if np.isrealobj(array.numbers) and not _is_monotonic(array)]
    for first, second in itertools.product([x] if x else candidates, [y] if y else candidates):
        if first is not second and make_grid(first.numbers, second.numbers):
            changes = [np.count_nonzero(np.diff(each.numbers.ravel())) for each in (first, second)]
            return (first, second) if x or y or changes[0] >= changes[1] else (second, first)
    if y or not (x or (peers and _is_monotonic(peers[0]))):
        raise ValueError("its points lie on no grid or curve that is clear")
    return x or peers[0], None


def _coordinate(arrays: list[Named], lead: Named, dimension: int, key: str) -> Named:
    fitting = [array for array in arrays if array.numbers.shape == (lead.numbers.shape[dimension],)]
    declared = [array for array in fitting if (array.name,) == lead.dimensions[dimension : dimension + 1]]
    found = declared or [array for array in fitting if _leaf(array).lower() == key] or fitting
    if len(found) != 1:
        raise ValueError(f"it is unclear which array is the {key} of {lead.name!r}")
    return found[0]


def _axes_beside(arrays: list[Named], lead: Named, x: Named | None, y: Named | None) -> tuple[Named, Named]:
    """Gives each a number for every point."""

    def runs_along(axis: Named | None, dimension: int) -> bool:
        return axis is not None and (
            lead.dimensions[dimension : dimension + 1] == (axis.name,)
            or axis.numbers.size != lead.numbers.shape[1 - dimension]
        )

    along_x = 0 if runs_along(x, 0) or runs_along(y, 1) else 1
    x = x or _coordinate(_others(arrays, y), lead, along_x, "x")
    y = y or _coordinate(_others(arrays, x), lead, 1 - along_x, "y")
    spread = np.meshgrid(x.numbers, y.numbers, indexing="xy" if along_x else "ij")
    return x._replace(numbers=spread[0]), y._replace(numbers=spread[1])


def _first_value(peers: list[Named], is_map: bool) -> NDArray[Any]:
    """With its other part, where their names are such as I and Q. A clock is no map's value."""
    peers = [array for array in peers if not (is_map and _is_monotonic(array))] or peers
    if not peers:
        raise ValueError("nothing but the axes is left to be the value")
    by_name = {array.name.lower(): array.numbers for array in peers}
    if by_name.keys() == {"values", "real", "imaginary"}:  # as the program writes complex data
        return np.asarray(by_name["real"] + 1j * by_name["imaginary"])
    for name, (real, imaginary) in itertools.product(by_name, _PARTS.items()):
        other = re.sub(rf"(?<![a-z]){real}(?![a-z])", imaginary, name)
        if other != name and other in by_name and peers[0].name.lower() in (name, other):
            return np.asarray(by_name[name] + 1j * by_name[other])
    if len(peers) > 1:
        others = ", ".join(repr(array.name) for array in peers[1:])
        warnings.warn(f"the value is {peers[0].name!r}; the other choices are {others}", stacklevel=5)
    return peers[0].numbers


def on_grid(x: NDArray[Any], y: NDArray[Any] | None, values: NDArray[Any]) -> Measurement:
    """Repeats are averaged."""
    across = np.zeros(x.shape) if y is None else y
    placed = ~np.isnan(x + across)
    columns, column = np.unique(x[placed], return_inverse=True)
    rows, row = np.unique(across[placed], return_inverse=True)
    present = ~np.isnan(values[placed])
    cells = row[present], column[present]
    sums, counts = np.zeros((rows.size, columns.size), values.dtype), np.zeros((rows.size, columns.size))
    np.add.at(sums, cells, values[placed][present])
    np.add.at(counts, cells, 1)
    if counts.max(initial=0) > 1:
        warnings.warn(f"points were measured up to {counts.max():.0f} times, and are averaged", stacklevel=5)
    means = np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)
    return Measurement(columns, None, means[0]) if y is None else Measurement(columns, rows, means)


def _fold_pairs(array: Named) -> Named:
    if array.numbers.shape[2:] != (2,):
        return array
    return array._replace(numbers=array.numbers[..., 0] + 1j * array.numbers[..., 1])


def _map_of(arrays: list[Named], x: Named | None, y: Named | None, parts: list[Named]) -> Measurement:
    rest = _others(arrays, x, y, *parts)
    if not parts and not rest:
        raise ValueError("it holds no array of numbers that could be the value")
    lead = parts[0] if parts else max(rest, key=lambda array: array.numbers.size)
    shape = lead.numbers.shape
    peers = [array for array in rest if array.numbers.shape == shape]
    axes_are_beside = len(shape) == 2 and any(
        array.numbers.shape in (shape[:1], shape[1:]) for array in arrays
    )
    if axes_are_beside and all(axis.numbers.ndim == 1 for axis in (x, y) if axis):
        x, y = _axes_beside(rest, lead, x, y)
    else:
        x, y = _loops(peers, x, y)
    if any(array.numbers.shape != shape for array in (x, y, *parts) if array) or (not y and len(shape) > 1):
        raise ValueError(f"{lead.name!r} and its axes have shapes that do not fit")
    if len(parts) == 2:
        values = parts[0].numbers + 1j * parts[1].numbers
    else:
        values = lead.numbers if parts else _first_value(_others(peers, x, y), y is not None)
    return on_grid(x.numbers, y.numbers if y else None, values)


def read(path: Path, x: Choice, y: Choice, value: Choice | tuple[str, str]) -> Measurement:
    arrays: list[Named] = []
    try:
        arrays += map(_fold_pairs, arrays_in(path))
        parts = [] if value is None else [value] if isinstance(value, (str, int)) else value
        named_x, named_y = (None if choice is None else _find(arrays, choice) for choice in (x, y))
        return _map_of(arrays, named_x, named_y, [_find(arrays, part) for part in parts])
    except (ValueError, LookupError, TypeError, OSError, EOFError, zipfile.BadZipFile, zlib.error) as cause:
        names = ", ".join(repr(array.name) for array in arrays)
        advice = f"Choose x, y and value among {names}, or convert" if arrays else "Convert"
        raise SceneError(
            f"{path}: {str(cause).rstrip('.')}. {advice} it with the program: qfringe data FILE -o map.npz"
        ) from cause
