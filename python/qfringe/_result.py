"""What `run`, `trace` and `spectrum` return, and `load` reads."""

import importlib.util
import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _archive, _measured
from ._archive import Arrays, StrPath
from ._data import data_in_result
from ._library import SceneError
from ._measured import Choice, Measurement
from ._scene import Scene, Source

if TYPE_CHECKING:
    import xarray
    from matplotlib.axes import Axes


class _Stored:
    """All that one of the program's .npz files holds."""

    def __init__(self, scene: Scene, arrays: Arrays, info: dict[str, Any]) -> None:
        self.scene = scene
        self.arrays = arrays
        self.info = info

    @property
    def error_estimate(self) -> float:
        """The largest error of any value before `process`, sampling noise aside. NaN where unknown."""
        estimate = self.info.get("error_estimate")
        return math.nan if estimate is None else float(estimate)

    def save(self, path: StrPath) -> None:
        """Writes an .npz file, whole or not at all, which `load` and the qfringe program open."""
        _archive.write(path, self.arrays, self.info, self.scene.to_json())


class Result(_Stored):
    """A scene's sweep, after its `process`. It shows as a picture in a notebook.

    Attributes:
        scene: The Scene that was computed.
        arrays: Every array of the .npz file by name, such as "raw" for the values before `process`.
        info: The file's description of the devices, and of each axis's name and unit.
    """

    @property
    def values(self) -> NDArray[np.float64]:
        """Of the shape (z, y, x), less the absent axes."""
        return self.arrays["values"]

    @property
    def stderr(self) -> NDArray[np.float64] | None:
        """The standard error of each value; None for the master equation, and after `process`."""
        return self.arrays.get("stderr")

    @property
    def x(self) -> NDArray[np.float64] | None:
        """The points of the first axis, in the scene's own units; None where there is no such axis."""
        return self.arrays.get("x")

    @property
    def y(self) -> NDArray[np.float64] | None:
        """The points of the second axis, or None."""
        return self.arrays.get("y")

    @property
    def z(self) -> NDArray[np.float64] | None:
        """The points of the third axis, which counts frames, or None."""
        return self.arrays.get("z")

    def _axes(self) -> dict[str, dict[str, str]]:
        """The name, unit and scale of those that are present, in the order of the values' indices."""
        return {key: self.info["axes"][key] for key in "zyx" if key in self.arrays}

    def plot(self, ax: "Axes | None" = None, *, frame: int = 0, **style: Any) -> "Axes":
        """Draws the map or the curve with Matplotlib, as the scene's `view` says, and returns the axes.

        Args:
            ax: Where to draw; in a new figure if left out.
            frame: The index along z, for a stack.
            **style: For Matplotlib's `pcolormesh`, or its `plot` for a curve.
        """
        from ._plot import draw

        return draw(self, ax, frame, style)

    def to_xarray(self) -> "xarray.DataArray":
        """The values, with a coordinate named for each swept parameter, and one for any `stderr`."""
        import xarray

        axes = self._axes()
        names = [axis["name"] for axis in axes.values()]
        coordinates: dict[str, Any] = {
            axis["name"]: (axis["name"], self.arrays[key], {"units": axis["unit"]} if axis["unit"] else {})
            for key, axis in axes.items()
        }
        if self.stderr is not None:
            coordinates["stderr"] = (names, self.stderr)
        notes = {"scene": self.scene.to_json(), "error_estimate": self.error_estimate}
        return xarray.DataArray(self.values, coordinates, names, "value", notes)

    def _repr_png_(self) -> bytes | None:
        if self.x is None:
            return None
        if importlib.util.find_spec("matplotlib"):
            from ._plot import png
        else:
            from ._sketch import png
        return png(self)

    def __repr__(self) -> str:
        axes = " x ".join(f"{len(self.arrays[key])} {axis['name']}" for key, axis in self._axes().items())
        return f"<qfringe.Result: {axes or self.values}, error estimate {self.error_estimate:.2g}>"


class Trace(_Stored, Mapping[str, NDArray[np.float64]]):
    """One point through time, as a mapping from the names of the columns to arrays.

    The qubit's are time, p0, p1, sx, sy, sz, upper, epsilon and delta. A model's are time, p0, p1… and value.

    Attributes:
        scene: The Scene at the point, with no sweep.
    """

    # As for a Result. A mapping would compare its arrays, which have no truth value.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        return self.arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.arrays)

    def __len__(self) -> int:
        return len(self.arrays)

    def __repr__(self) -> str:
        return f"<qfringe.Trace: {len(self['time'])} samples of {', '.join(self)}>"


class Spectrum(_Stored):
    """Every Floquet mode along x, joined into branches. A column of each array is one branch.

    Attributes:
        scene: The Scene of the row, with no axis but x.
    """

    @property
    def x(self) -> NDArray[np.float64]:
        """The points of the axis, in the scene's own units."""
        return self.arrays["x"]

    @property
    def quasienergies(self) -> NDArray[np.float64]:
        """From -frequency/2 up to frequency/2, of the shape (points, levels)."""
        return self.arrays["quasienergies"]

    @property
    def values(self) -> NDArray[np.float64]:
        """The observable's mean over a period, of the same shape."""
        return self.arrays["values"]

    @property
    def overlaps(self) -> NDArray[np.float64]:
        """Each mode's population at the start, of the same shape."""
        return self.arrays["overlaps"]

    def __repr__(self) -> str:
        points, branches = self.values.shape
        return f"<qfringe.Spectrum: {branches} branches along {points} {self.info['axes']['x']['name']}>"


def _is_whole(stored: Result | Trace | Spectrum) -> bool:
    arrays = stored.arrays
    if isinstance(stored, Spectrum):
        return "x" in arrays and all(
            name in arrays and arrays[name].shape == (arrays["x"].size, stored.info["branches"])
            for name in ("quasienergies", "values", "overlaps")
        )
    if isinstance(stored, Trace):
        return "time" in arrays and all(column.shape == (arrays["time"].size,) for column in arrays.values())
    shape = tuple(arrays[key].size for key in "zyx" if key in arrays)
    return (
        "values" in arrays
        and all(arrays[name].shape == shape for name in ("values", "stderr") if name in arrays)
        and set(stored.info.get("axes") or ()) == arrays.keys() & set("xyz")
    )


def load(
    path: StrPath, *, x: Choice = None, y: Choice = None, value: Choice | tuple[str, str] = None
) -> Result | Trace | Spectrum | Measurement:
    """Reads an .npz file that `save` or the qfringe program wrote, or a measured map.

    Args:
        path: A measured file is text, NumPy's, MATLAB's, netCDF or HDF5. The last three need SciPy or h5py.
        x: A measured array's name, or a column's number from 1; the inner loop if left out.
        y: The same; the outer loop if left out.
        value: The same, or the real and imaginary parts; the first other array if left out.

    Raises:
        SceneError: The file is damaged or unclear, or is no such file.
    """
    if (x, y, value) != (None, None, None) or not _archive.is_result(path):
        return _measured.read(Path(path), x, y, value)
    arrays, info, scene = _archive.read(os.fspath(path))
    stored = (Trace if "columns" in info else Spectrum if "branches" in info else Result)(
        Scene._of(Source(scene, os.fsencode(path), data=data_in_result(arrays))), arrays, info
    )
    if not _is_whole(stored):
        raise SceneError(f"{path} is damaged: an array is missing, or its shape does not match the axes")
    return stored
