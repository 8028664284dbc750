"""qfringe.h, declared for ctypes, which releases the GIL during each call."""

import ctypes
import itertools
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

OK, BAD_INPUT, INACCURATE = 0, 2, 3
MAY_SET_SWEPT = 1


class SceneError(ValueError):
    """A scene, a value or a file cannot be used. The message says why, and what to change."""


class AccuracyWarning(UserWarning):
    """The values are there, but their error may exceed the scene's tolerance."""


class Error(ctypes.Structure):
    _fields_ = (("status", c_int), ("message", ctypes.c_char * 1024))

    def text(self) -> str:
        return str(self.message, "utf-8", "replace")

    def exception(self) -> Exception:
        return (SceneError if self.status == BAD_INPUT else RuntimeError)(self.text())


class Parameter(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("values", c_void_p), ("count", c_size_t))


class Array(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("data", c_void_p), ("rank", c_size_t), ("shape", POINTER(c_size_t)))


class DataArrays(ctypes.Structure):
    _fields_ = (
        ("columns", c_size_t),
        ("rows", c_size_t),
        *((name, c_char_p) for name in ("x", "y", "values", "imaginary")),
    )


class DataFile(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_char * size)
        for name, size in {"file": 4096, "x": 256, "y": 256, "value": 512}.items()
    )


class Fitted(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("value", c_double), ("standard_error", c_double))


# It leaves out the last argument, the context, as C's conventions for calls allow.
Progress = ctypes.CFUNCTYPE(c_int, c_double)

_ERROR, _RESULT, _EDITS, _DATA = POINTER(Error), POINTER(c_void_p), POINTER(c_char_p), POINTER(DataArrays)
_SIGNATURES: dict[str, list[Any]] = {  # what a function returns, then what it takes
    "qf_version": [c_char_p],
    "qf_scene_parse_with_data": [c_void_p, c_char_p, c_size_t, c_char_p, _EDITS, c_uint, _DATA, _ERROR],
    "qf_scene_data_file": [c_int, c_char_p, c_size_t, _EDITS, POINTER(DataFile)],
    "qf_scene_free": [None, c_void_p],
    "qf_scene_json": [c_char_p, c_void_p],
    "qf_scene_warning": [c_char_p, c_void_p, c_size_t],
    "qf_gallery_name": [c_char_p, c_size_t],
    "qf_gallery_json": [c_char_p, c_char_p, _ERROR],
    "qf_evaluator_create": [c_void_p, c_char_p, c_int, _ERROR],
    "qf_evaluator_free": [None, c_void_p],
    "qf_evaluator_watch": [None, c_void_p, Progress, c_void_p],
    "qf_evaluator_warning": [c_char_p, c_void_p, c_size_t],
    "qf_solve": [
        c_int,
        c_void_p,
        c_void_p,
        POINTER(Parameter),
        c_size_t,
        c_size_t,
        c_void_p,
        c_void_p,
        _ERROR,
    ],
    "qf_run": [c_int, c_void_p, c_void_p, _RESULT, _ERROR],
    "qf_trace": [c_int, c_void_p, c_void_p, c_size_t, _RESULT, _ERROR],
    "qf_fit": [c_int, c_void_p, c_void_p, _RESULT, _ERROR],
    "qf_result_fitted": [POINTER(Fitted), c_void_p, c_size_t],
    "qf_spectrum": [c_int, c_void_p, c_void_p, _RESULT, _ERROR],
    "qf_result_free": [None, c_void_p],
    "qf_result_array": [POINTER(Array), c_void_p, c_size_t],
    "qf_result_scene": [c_void_p, c_void_p],
    "qf_result_info": [c_char_p, c_void_p],
}

library = ctypes.CDLL(str(Path(__file__).with_name("libqfringe.so")))
for _name, _types in _SIGNATURES.items():
    _function = getattr(library, _name)
    _function.restype, _function.argtypes = _types[0], _types[1:]


class Owner:
    """Frees one of the library's objects when Python lets go of it."""

    def __init__(self, free: Callable[[c_void_p], None], address: int | None = None) -> None:
        self._free = free
        self.pointer = c_void_p(address)

    def __del__(self) -> None:
        self._free(self.pointer)


def encode(text: str) -> bytes:
    """For the library, which refuses what is not UTF-8 but cannot see past a zero byte."""
    if "\0" in text:
        raise SceneError(f"{text!r} may not hold a zero character")
    return text.encode("utf-8", "surrogatepass")


def texts(function: Callable[..., bytes | None], *arguments: object) -> list[str]:
    """All that a function gives for the indices 0, 1…, which follow its other arguments."""
    found = []
    for index in itertools.count():
        if (text := function(*arguments, index)) is None:
            break
        found.append(text.decode("utf-8", "replace"))
    return found


def version() -> str:
    return str(library.qf_version(), "ascii")
