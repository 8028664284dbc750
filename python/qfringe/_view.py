"""What a picture takes from a result and its scene's `view`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._result import Result

Numbers = NDArray[np.float64]
_DECADES_SHOWN = 4


def _is_centred(view: dict[str, Any]) -> bool:
    return bool(view["colormap"].startswith("diverging") and view["scale"] != "log")


def colour_table(view: dict[str, Any], low: float, high: float) -> NDArray[np.uint8]:
    """The program's own, as rows of red, green and blue from `low` to `high`. `diverging` is white at 0."""
    name = view["colormap"]
    lines = (Path(__file__).with_name("colormaps") / f"{name.removesuffix('_r')}.txt").read_text("utf-8")
    digits = " ".join(line for line in lines.splitlines() if not line.startswith("#"))
    table = np.frombuffer(bytes.fromhex(digits), np.uint8).reshape(-1, 3)
    table = table[::-1] if name.endswith("_r") else table
    if not _is_centred(view):
        return table
    levels, reach = len(table), max(abs(low), abs(high))
    values = low + (high - low) * (np.arange(levels) + 0.5) / levels
    return table.take(((values / reach + 1) / 2 * levels).astype(np.intp), axis=0)


def value_range(result: "Result") -> tuple[float, float]:
    view = result.scene["view"]
    if view["range"] != "auto":
        return view["range"][0], view["range"][1]
    low, high = float(np.nanmin(result.values)), float(np.nanmax(result.values))
    if view["scale"] == "log":
        high = high if high > 0 else 1
        low = max(low, high / 10**_DECADES_SHOWN)
        return (low, high) if low < high else (high / 10, high)
    low, high = (low, high) if low < high else (low - 0.5, high + 0.5)
    return (-max(-low, high), max(-low, high)) if _is_centred(view) else (low, high)


def rising_frame(result: "Result", values: Numbers, frame: int) -> tuple[Numbers, Numbers | None, Numbers]:
    """x, y and one frame of the values, sorted along both axes. A single number is a curve of one point."""
    if result.z is not None and not -len(result.z) <= frame < len(result.z):
        raise IndexError(f"frame is {frame}, but the stack has the frames 0 to {len(result.z) - 1}")
    x = np.zeros(1) if result.x is None else result.x
    values = np.atleast_1d(values if result.z is None else values[frame])[..., np.argsort(x)]
    if result.y is None:
        return np.sort(x), None, values
    return np.sort(x), np.sort(result.y), values[np.argsort(result.y)]
