"""Measured data on its way to the library."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _measured
from ._archive import Arrays
from ._library import DataArrays, DataFile, SceneError
from ._measured import Measurement

_FORMS = "(x, y, values), (x, values) or an xarray DataArray"


class Data(NamedTuple):
    """The bytes of float64 arrays, so that it never changes, and can be hashed and pickled."""

    x: bytes
    y: bytes | None
    values: bytes
    imaginary: bytes | None

    def arrays(self) -> DataArrays:
        return DataArrays(len(self.x) // 8, len(self.y or b"") // 8, *self)


def _data_of(measurement: Measurement) -> Data:
    x, y, values = measurement
    imaginary = values.imag.tobytes() if np.iscomplexobj(values) else None
    return Data(x.tobytes(), None if y is None else y.tobytes(), values.real.tobytes(), imaginary)


def data_in_file(path: Path, named: DataFile) -> Data:
    x, y, value = (text.decode() or None for text in (named.x, named.y, named.value))
    real, comma, imaginary = (value or "").partition(",")
    return _data_of(_measured.read(path, x, y, (real, imaginary) if comma else value))


def data_in_result(arrays: Arrays) -> Data | None:
    if "data" not in arrays:
        return None
    axes = (arrays.get(f"raw_{key}", arrays.get(key)) for key in "xy")
    is_complex = arrays.keys() >= {"data_real", "data_imaginary"}
    return data_in_arrays(
        (*axes, arrays["data_real"] + 1j * arrays["data_imaginary"] if is_complex else arrays["data"])
    )


def _numbers(name: str, given: Any, kinds: str) -> NDArray[Any]:
    try:
        array = np.ma.asarray(given)
    except ValueError as cause:
        raise SceneError(f"the data's {name} must be an array of numbers ({cause})") from cause
    if array.dtype.kind not in kinds or array.size == 0 or array.ndim == 0:
        raise SceneError(f"the data's {name} must be an array of {'' if 'c' in kinds else 'real '}numbers")
    numbers = np.ma.filled(array.astype(complex if array.dtype.kind == "c" else float), np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _parts_of(given: Any) -> tuple[Any, Any, Any]:
    if hasattr(given, "dims") and hasattr(given, "coords") and hasattr(given, "ndim"):
        array = given.squeeze()
        if array.ndim not in (1, 2) or not all(name in array.coords for name in array.dims):
            raise SceneError(
                f"the data has the dimensions {given.dims}, but needs one or two, with coordinates"
            )
        given = (*(array.coords[name].values for name in reversed(array.dims)), array.values)
    if not isinstance(given, (tuple, list)) or len(given) not in (2, 3):
        raise SceneError(f"data must be {_FORMS}; qf.load gives a file's")
    return given[0], given[1] if len(given) == 3 else None, given[-1]


def data_in_arrays(given: Any) -> Data:
    """The axes lie beside the values, or have a number for each of them. They may be in any order."""
    x, y, values = _parts_of(given)
    x, values = _numbers("x", x, "iuf"), _numbers("values", values, "biufc")
    y = None if y is None else _numbers("y", y, "iuf")
    axes = [x] if y is None else [x, y]
    if y is not None and x.ndim == y.ndim == 1 and values.shape == (y.size, x.size):
        x, y = np.meshgrid(x, y)
    elif any(axis.shape != values.shape for axis in axes):
        wanted = tuple(axis.size for axis in reversed(axes))
        advice = "; transpose them" if values.shape == wanted[::-1] else ""
        raise SceneError(
            f"the data's values have the shape {values.shape}, but its axes ask for {wanted}{advice}"
        )
    elif y is not None and not _measured.make_grid(x, y):
        raise SceneError("the data's points lie on no grid of x and y; round the axes to their settings")
    return _data_of(_measured.on_grid(x, y, values))
