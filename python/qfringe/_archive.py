"""The program's .npz files, and the scene that one of them or a figure holds."""

import base64
import json
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import SceneError

Arrays = dict[str, NDArray[np.float64]]
StrPath = str | os.PathLike[str]

_FORMAT = 1
_ARRAYS_OF_A_SWEEP = ("values", "stderr", "x", "y", "z", "raw", "raw_stderr", "raw_x", "raw_y", "raw_z")
_ARRAYS_OF_A_SPECTRUM = ("quasienergies", "overlaps")
_ARRAYS_OF_DATA = ("data", "data_real", "data_imaginary", "model", "residual", "covariance")
_FIGURE = re.compile(rb"\x89PNG|%PDF|GIF8|(\xef\xbb\xbf)?<|\0...ftyp", re.DOTALL)
_STAMP = re.compile(rb"qfringe-scene-1:((?:[A-Za-z0-9+/=]{4})+)[^A-Za-z0-9+/=]")


def is_result(path: StrPath) -> bool:
    """An .npz file that is too damaged to tell counts as one."""
    try:
        with zipfile.ZipFile(path) as archive:
            return {"scene.npy", "info.npy"} <= set(archive.namelist())
    except zipfile.BadZipFile:
        return Path(path).suffix.lower() == ".npz"


def keeps_data(path: StrPath) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "data.npy" in archive.namelist()


def read(path: StrPath, *, with_arrays: bool = True) -> tuple[Arrays, dict[str, Any], bytes]:
    """The arrays, the info and the scene's text."""
    with open(path, "rb") as file:
        try:
            archive = np.lib.npyio.NpzFile(file)
            info, scene = json.loads(str(archive["info"])), str(archive["scene"]).encode()
            version = float(info["format"])
            names = info.get("columns") or [
                name
                for name in _ARRAYS_OF_A_SWEEP + _ARRAYS_OF_A_SPECTRUM + _ARRAYS_OF_DATA
                if name in archive
            ]
            wanted = names if with_arrays and version == _FORMAT else []
            arrays = {name: archive[name].astype(np.float64, casting="safe", copy=False) for name in wanted}
        except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as cause:
            raise SceneError(f"{path} is damaged, cut short or not a qfringe result ({cause})") from cause
    if version != _FORMAT:
        raise SceneError(
            f"{path} has format {version:g}, but this qfringe reads format {_FORMAT}; upgrade qfringe"
        )
    return arrays, info, scene


def write(path: StrPath, arrays: Arrays, info: dict[str, Any], scene: str) -> None:
    """Whole or not at all: the file takes the place of any old one once it is on the disk."""
    if Path(path).suffix.lower() != ".npz":
        raise SceneError(f"{path} must end in .npz; qfringe render turns that into the other formats")
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    members: dict[str, Any] = {**arrays, "scene": scene, "info": json.dumps(info)}
    with tempfile.TemporaryDirectory(prefix=".qfringe-", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        with draft.open("wb") as file:
            np.savez(file, **members)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def scene_text(path: Path) -> bytes:
    """Of a scene's file, a result or a figure."""
    with path.open("rb") as file:
        start = file.read(16)
        if start.startswith(b"PK"):
            return read(path, with_arrays=False)[2]
        content = start + file.read()
    if not _FIGURE.match(start):
        return content
    if stamp := _STAMP.search(content):
        return base64.b64decode(stamp[1])
    raise SceneError(
        f"{path} holds no scene: qfringe did not write it, or another program has saved it since"
    )
