"""The named arrays in a measured file, by NumPy, SciPy and h5py."""

import importlib
import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_HDF5 = b"\x89HDF\r\n\x1a\n"
_MOST_NUMBERS = 1 << 26
_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_UNIT = re.compile(r"\s*(\([^()]*\)|\[[^][]*\])$")


class Named(NamedTuple):
    name: str  # after its group, as in "q0/signal"
    numbers: NDArray[Any]
    dimensions: tuple[str, ...] = ()  # the names of its coordinates, where the file gives them


def _reader(module: str, path: Path) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as cause:
        package = module.split(".")[0]
        raise ImportError(f"reading {path} needs {package}: pip install {package}") from cause


def _unpack(name: str, item: Any, dimensions: tuple[str, ...] = ()) -> Iterator[Named]:
    """The arrays of numbers in an array, a record or a structure."""
    members = item if isinstance(item, Mapping) else np.asarray(item).dtype.names
    if members is not None:
        for member in members:
            yield from _unpack(f"{name}/{member}".lstrip("/"), item[member], dimensions)
    elif isinstance(item, np.ndarray) and item.dtype.kind in "iufc" and item.size > 1:
        numbers = np.ma.filled(item.astype(complex if item.dtype.kind == "c" else float), np.nan)
        kept = tuple(each for each, length in zip(dimensions, item.shape, strict=False) if length > 1)
        yield Named(name, np.where(np.isfinite(numbers), numbers, np.nan).squeeze(), kept)


def _cells(line: str, separator: str | None) -> list[str]:
    return [cell.strip(' "') for cell in line.lstrip("#%").strip(" \t").split(separator)]


def _are_numbers(cells: list[str]) -> bool:
    return bool(cells) and all(_NUMBER.fullmatch(cell) for cell in cells)


def _text(content: str) -> Iterator[Named]:
    lines = [line for line in content.splitlines() if line.strip()]
    rows = [line for line in lines if not line.startswith(("#", "%"))]
    if not rows:
        raise ValueError("there is no row of numbers in it")
    separator = next((mark for mark in ";\t," if mark in rows[-1]), None)
    width = len(_cells(rows[-1], separator))
    first = next((row for row in rows if _are_numbers(_cells(row, separator)[:1])), rows[-1])
    above = [_cells(line, separator) for line in lines[: lines.index(first)]]
    body = "\n".join(rows[rows.index(first) :])
    # 1,234 may be a thousand, so some other comma must show that they are decimal marks.
    has_commas = separator != "," and "." not in body and re.search(r",(?!\d{3}\b)|\b0,", body)

    def number(cell: str) -> float:
        return float((cell.replace(",", ".") if has_commas else cell).strip(' "') or "nan")

    table = np.loadtxt(io.StringIO(body), delimiter=separator, converters=number, ndmin=2, encoding="utf-8")
    if above and len(above[-1]) == width > 2 and _are_numbers(above[-1][1:]):
        table = np.vstack([[np.nan, *map(number, above[-1][1:])], table])
    if np.isnan(table[0, 0]):
        yield from _unpack("", {"x": table[0, 1:], "y": table[1:, 0], "value": table[1:, 1:]})
        return
    names = next((cells for cells in above if len(cells) == width and not _are_numbers(cells)), None)
    for index, column in enumerate(table.T):
        yield from _unpack(_UNIT.sub("", names[index]) if names else str(index + 1), column)


def _labber(datasets: dict[str, Any]) -> Iterator[Named]:
    """Data/Data has the shape (inner, channel, outer), and a complex channel takes two places."""
    channels: dict[str, NDArray[Any]] = {}
    stored = datasets["Data/Data"][()].transpose(1, 2, 0)
    for (name, part), numbers in zip(datasets["Data/Channel names"][()], stored, strict=True):
        channels[name.decode()] = channels[name.decode()] + 1j * numbers if part == b"Imaginary" else numbers
    yield from _unpack("", channels)


def _hdf5(path: Path) -> Iterator[Named]:
    h5py, datasets = _reader("h5py", path), {}

    def take(name: str, item: Any) -> None:
        """No link is followed, and numbers that lie in other files are left out."""
        if isinstance(item, h5py.Dataset) and not item.is_virtual and not item.external:
            datasets[name] = item

    with h5py.File(path, "r", locking=False) as file:
        file.visititems(take)
        if any((item.size or 0) > _MOST_NUMBERS for item in datasets.values()):
            raise ValueError(f"an array has more numbers than the limit of {_MOST_NUMBERS}")
        if datasets.keys() >= {"Data/Data", "Data/Channel names"}:
            yield from _labber(datasets)
            return
        for name, item in datasets.items():
            notes = item.attrs
            if "netCDF dimension but not" in str(notes.get("NAME")) or notes.get("MATLAB_class") == b"char":
                continue
            dimensions = tuple(scale[0].name[1:] if len(scale) else "" for scale in item.dims)
            for array in _unpack(name, item[()].T if "MATLAB_class" in notes else item[()], dimensions):
                numbers = np.where(array.numbers == notes.get("_FillValue", np.nan), np.nan, array.numbers)
                yield array._replace(
                    numbers=numbers * notes.get("scale_factor", 1) + notes.get("add_offset", 0)
                )


def arrays_in(path: Path) -> Iterator[Named]:
    """In the file's order. The content decides the format."""
    with path.open("rb") as file:
        start = file.read(512 + len(_HDF5))
    if start.startswith(_HDF5) or start[512:] == _HDF5:
        yield from _hdf5(path)
    elif start.startswith((b"CDF\1", b"CDF\2")):
        with _reader("scipy.io", path).netcdf_file(path, mmap=False, maskandscale=True) as file:
            for name, variable in file.variables.items():
                yield from _unpack(name, variable[...], variable.dimensions)
    elif start[125:128] == b"\1IM":
        yield from _unpack("", _reader("scipy.io", path).loadmat(str(path), simplify_cells=True))
    elif start.startswith(b"PK"):
        with np.load(path) as archive:
            yield from _unpack("", archive)
    elif start.startswith(b"\x93NUMPY"):
        yield from _unpack("", np.load(path))
    else:
        yield from _text(path.read_text("utf-8-sig"))
