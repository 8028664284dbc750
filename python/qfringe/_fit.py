"""Fitting a scene to measured data."""

import contextlib
import itertools
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._archive import StrPath
from ._compute import unpack
from ._data import data_in_arrays
from ._evaluator import ProgressOption, evaluate
from ._library import Owner, SceneError, library
from ._result import Result
from ._scene import Scene, SceneLike, Source, edited_source, merge, source_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _table(result: Owner) -> dict[str, tuple[float, float]]:
    rows = itertools.takewhile(bool, (library.qf_result_fitted(result.pointer, i) for i in itertools.count()))
    return {row[0].name.decode(): (row[0].value, row[0].standard_error) for row in rows}


class Fit:
    """What `fit` found. It prints as a table.

    Attributes:
        values: The free parameters' values by name, in the order of `fit.free`.
        stderr: Their standard errors by name.
        gain: With `offset` and any background, it turns the scene's values into the data's.
        offset: In the data's units.
        rms: Of the residual.
        result: The fitted scene's Result, whose `arrays` also hold "data", "model" and "residual".
    """

    def __init__(self, result: Result, table: dict[str, tuple[float, float]]) -> None:
        self.result = result
        self._table = table
        *free, self.gain, self.offset, self.rms = (value for value, _ in table.values())
        self.values = dict(zip(table, free, strict=False))
        self.stderr = {name: table[name][1] for name in self.values}

    @property
    def scene(self) -> Scene:
        """With the fitted values, and with the data."""
        return self.result.scene

    @property
    def covariance(self) -> NDArray[np.float64]:
        """Of the free parameters, in the order of `values`."""
        return self.result.arrays["covariance"]

    def save(self, path: StrPath) -> None:
        """Writes the .npz file that `qfringe fit` would, of which `qfringe render` makes a figure."""
        self.result.save(path)

    def plot(self, figure: "Figure | None" = None) -> "Figure":
        """Draws the data, the fit, the residual and a cut with Matplotlib, and returns the figure."""
        from ._plot import draw_fit

        return draw_fit(self.result, self.values, self.stderr, figure)

    def __repr__(self) -> str:
        width = max(map(len, self._table))
        return "\n".join(
            f"{name:{width}}  {value:.8g}" + ("" if np.isnan(error) else f" ± {error:.2g}")
            for name, (value, error) in self._table.items()
        )


def _is_crossed(source: Source, dimensions: tuple[object, ...]) -> bool:
    """Whether a DataArray's rows are named for the scene's x, or its columns for y."""
    sweep = Scene._of(source)["sweep"]
    return bool(sweep["x"]["parameter"] == dimensions[0] or sweep["y"]["parameter"] == dimensions[1])


def _with_data(source: Source, data: Any) -> Source:
    as_given = source._replace(data=data_in_arrays(data))
    dimensions = data.squeeze().dims if hasattr(data, "dims") else ()
    if len(dimensions) != 2:
        return as_given
    turned = source._replace(data=data_in_arrays(data.T))
    try:
        return turned if _is_crossed(as_given, dimensions) else as_given
    except SceneError:  # the axes' values may suit only the other way round
        with contextlib.suppress(SceneError):
            if _is_crossed(turned, dimensions):
                return turned
        raise


def fit(
    scene: SceneLike,
    data: Any = None,
    *,
    device: str = "auto",
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
    progress: ProgressOption = True,
    **parameters: Any,
) -> Fit:
    """Fits the parameters in the scene's `fit.free` anywhere inside their ranges, as `qfringe fit` does.

    Args:
        scene: Its axes need only their `parameter`, and take the data's values.
        data: `(x, y, values)` with values[j, i] at (x[i], y[j]), or `(x, values)` for a curve. Or an xarray
            DataArray, whose last dimension is x unless its names are the swept parameters'. The values may be
            complex, and NaN where a point is missing. If left out, the scene's `data.file` is read.

    The other arguments are those of `run`. Ctrl-C ends the fit with a warning that holds the best values so
    far, and the KeyboardInterrupt has them by name as its `values`.

    Raises:
        SceneError: The scene or the data cannot be fitted.

    Warns:
        UserWarning: For strong correlations, a parameter at an end of its range or not determined, a second
            minimum, and residuals well above the noise.
    """
    changes = merge(set, parameters)
    source = source_of(scene, changes) if data is None else _with_data(edited_source(scene, changes), data)
    result = Owner(library.qf_result_free)
    try:
        evaluate(library.qf_fit, Scene._of(source)._compiled, (result.pointer,), device, threads, progress)
    except KeyboardInterrupt as interrupt:
        if result.pointer:
            best = {name: row[0] for name, row in _table(result).items() if "." not in name}
            vars(interrupt)["values"] = best
            warnings.warn(f"interrupted; the best values so far are {best}", stacklevel=2)
        raise
    fitted = Source(library.qf_scene_json(library.qf_result_scene(result.pointer)), data=source.data)
    return Fit(Result(Scene._of(fitted), *unpack(result)), _table(result))
