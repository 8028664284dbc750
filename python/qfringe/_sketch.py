"""A result as a bare picture, for a notebook that has no Matplotlib."""

import struct
import zlib
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ._view import Numbers, colour_table, rising_frame, value_range

if TYPE_CHECKING:
    from ._result import Result

_WIDTH, _HEIGHT = 600, 400


def _encode(pixels: NDArray[np.uint8]) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", _WIDTH, _HEIGHT, 8, 2, 0, 0, 0)  # 8 bits of red, green and blue
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels[::-1]))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + rows) + chunk(b"IEND")


def _index_at_pixels(axis: Numbers, scale: str, pixels: int) -> Numbers:
    places = (np.geomspace if scale == "log" else np.linspace)(axis[0], axis[-1], pixels)
    return np.asarray(np.interp(places, axis, np.arange(axis.size)))


def png(result: "Result") -> bytes:
    view, axes = result.scene["view"], result._axes()
    x, y, values = rising_frame(result, result.values, 0)
    ends = np.array(value_range(result), float)
    values = np.clip(np.nan_to_num(values), *ends)
    if view["scale"] == "log":
        values, ends = np.log(values), np.log(ends)
    shares = (values - ends[0]) / (ends[1] - ends[0])
    columns, table = _index_at_pixels(x, axes["x"]["scale"], _WIDTH), colour_table(view, *value_range(result))
    if y is not None:
        rows = _index_at_pixels(y, axes["y"]["scale"], _HEIGHT)
        shown = shares[np.ix_(np.rint(rows).astype(int), np.rint(columns).astype(int))]
        return _encode(table[np.rint(shown * (len(table) - 1)).astype(int)])
    heights = np.interp(columns, np.arange(x.size), shares) * (_HEIGHT - 1)
    before, row = np.append(heights[0], heights[:-1]), np.arange(_HEIGHT)[:, None]
    on_line = (row >= np.minimum(before, heights) - 1) & (row <= np.maximum(before, heights) + 1)
    return _encode(np.where(on_line[..., None], np.zeros(3), 255).astype(np.uint8))
