"""Python's, NumPy's, SciPy's and QuTiP's values, as a scene's JSON writes them."""

import cmath
import numbers
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import SceneError

_MOST_ENTRIES = 1 << 20  # far beyond any scene's, and few enough to make dense
_MOST_NESTING = 64


def is_array(value: object) -> bool:
    return hasattr(value, "full") or hasattr(value, "toarray") or hasattr(value, "__array__")


def _dense(value: Any, path: str) -> NDArray[Any]:
    """A ket, which is one column, becomes a list of amplitudes."""
    if np.prod(np.shape(value), dtype=float) > _MOST_ENTRIES:
        raise SceneError(f"{path} has the shape {np.shape(value)}, which is too large for a scene")
    if getattr(value, "isbra", False) or getattr(value, "issuper", False):
        raise SceneError(f"{path} is a {value.type}, but must be an operator or a ket")
    dense = getattr(value, "full", None) or getattr(value, "toarray", None)
    array = np.asarray(dense() if dense else value)
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def _number(value: complex, path: str) -> Any:
    if not cmath.isfinite(value):
        raise SceneError(f"{path} is {value.real if value.imag == 0 else value}, but must be finite")
    return [value.real, value.imag] if value.imag else value.real


def plain(value: Any, path: str, depth: int = 0) -> Any:
    """`path` names the value in messages."""
    if depth > _MOST_NESTING:
        raise SceneError(f"a scene may have at most {_MOST_NESTING} levels of nesting")
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Complex):
        return _number(complex(value), path)
    if isinstance(value, Mapping):
        return {str(key): plain(item, f"{path}.{key}".lstrip("."), depth + 1) for key, item in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [plain(item, f"{path}[{index}]", depth + 1) for index, item in enumerate(value)]
    if is_array(value):
        return plain(_dense(value, path).tolist(), path, depth + 1)
    advice = '; write a function of time as text, such as "cos(theta)"' if callable(value) else ""
    raise SceneError(
        f"{path} is a {type(value).__name__}, but must be a number, text, a list, a dict, "
        f"an array or a Qobj{advice}"
    )


def _bloch_vector(state: NDArray[Any]) -> NDArray[Any]:
    density = np.outer(state, state.conj()) if state.ndim == 1 else state
    if not (np.allclose(density, density.conj().T) and np.trace(density).real > 0):
        raise SceneError("initial must be a ket that is not zero, or a Hermitian density matrix")
    vector = np.array([2 * density[1, 0].real, 2 * density[1, 0].imag, (density[0, 0] - density[1, 1]).real])
    return np.asarray(vector / np.trace(density).real)


def _initial(value: Any, has_model: bool) -> Any:
    state = _dense(value, "initial")
    if has_model and state.ndim > 0:
        return {"state" if state.ndim == 1 else "density": state}
    if len(np.shape(value)) == 2 and state.shape not in ((2,), (2, 2)):  # a ket of three is no Bloch vector
        raise SceneError(f"initial has the shape {np.shape(value)}, but a scene with no model has two levels")
    return _bloch_vector(state) if state.shape in ((2,), (2, 2)) and state.dtype.kind in "iufc" else state


def member(path: str, value: Any, has_model: Callable[[], bool]) -> Any:
    """The JSON at a scene's path, where a bare state or operator may stand for the object that holds it."""
    key = path.lower()
    if key == "initial" and is_array(value):
        value = _initial(value, has_model())
    elif key == "measure.observable" and is_array(value) and not isinstance(value, str):
        value = {"operator": value}
    elif key in ("", "measure") and isinstance(value, Mapping):
        return {
            str(name): member(f"{path}.{name}".lstrip("."), item, has_model) for name, item in value.items()
        }
    return plain(value, path)
