"""Scenes, and how names, files and dicts become them."""

import functools
import json
import os
import re
import warnings
from collections.abc import Iterator, Mapping
from ctypes import Array, c_char_p
from pathlib import Path
from typing import Any, NamedTuple, Union

from . import _archive
from ._convert import member
from ._data import Data, data_in_file, data_in_result
from ._library import MAY_SET_SWEPT, DataFile, Error, Owner, SceneError, encode, library, texts

SceneLike = Union["Scene", str, os.PathLike[str], Mapping[str, Any]]
_CHOOSES_DATA = re.compile(r"data(\.(file|x|y|value))?", re.IGNORECASE)


class Source(NamedTuple):
    """What the library reads. Edits stay apart from the text, so that it knows what a scene only sweeps."""

    text: bytes
    name: bytes = b"scene"
    edits: tuple[bytes, ...] = ()
    data: Data | None = None

    def listed_edits(self) -> "Array[c_char_p]":
        return (c_char_p * (len(self.edits) + 1))(*self.edits)


class Compiled(Owner):
    def __init__(self, source: Source, flags: int) -> None:
        error = Error()
        data = source.data and source.data.arrays()
        address = library.qf_scene_parse_with_data(
            source.text, len(source.text), source.name, source.listed_edits(), flags, data, error
        )
        super().__init__(library.qf_scene_free, address)
        if not address:
            raise error.exception()
        self.warnings = texts(library.qf_scene_warning, address)


@functools.lru_cache(maxsize=32)
def compile_source(source: Source, flags: int = 0) -> Compiled:
    """A dict or a name that is passed again and again is read once."""
    return Compiled(source, flags)


def _named_source(name: str) -> Source:
    if os.path.exists(name) and not os.path.isdir(name):
        try:
            text = _archive.scene_text(Path(name))
            kept = data_in_result(_archive.read(name)[0]) if _archive.keeps_data(name) else None
            return Source(text, os.fsencode(name), data=kept)
        except OSError as cause:
            raise SceneError(f"cannot read {name}: {cause.strerror}") from cause
    error = Error()
    if text := library.qf_gallery_json(encode(name), error):
        return Source(text, encode(name))
    raise SceneError(f"{name}: no such file, and {error.text()}")


def _unedited_source(scene: SceneLike) -> Source:
    if isinstance(scene, Scene):
        return scene._source
    if isinstance(scene, (str, os.PathLike)):
        return _named_source(os.fsdecode(scene))
    if isinstance(scene, Mapping):
        return Source(json.dumps(member("", scene, lambda: _has_model(scene))).encode())
    raise SceneError(f"the scene is a {type(scene).__name__}, but must be a gallery name, a path or a dict")


def _has_model(scene: SceneLike) -> bool:
    members = scene if isinstance(scene, Mapping) else Scene._of(source_of(scene, {}))
    return any(str(key).lower() == "model" and members[key] is not None for key in members)


def edited_source(scene: SceneLike, changes: Mapping[str, Any]) -> Source:
    """Each change is as after --set."""
    source = _unedited_source(scene)
    if not changes:
        return source
    edits = [
        encode(f"{path}={json.dumps(member(path, value, lambda: _has_model(changes) or _has_model(scene)))}")
        for path, value in changes.items()
    ]
    return source._replace(edits=(*source.edits, *edits))


@functools.lru_cache(maxsize=32)
def _data_file(source: Source) -> DataFile | None:
    if b"data" not in b"".join((source.text, *source.edits)).replace(b"\0", b"").lower():
        return None  # without reading the scene twice. UTF-16 has zeros between the letters
    named = DataFile()
    found = library.qf_scene_data_file(source.text, len(source.text), source.listed_edits(), named)
    return named if found else None


def _with_named_data(source: Source) -> Source:
    """A scene that has the values of its axes does without a file that cannot be read."""
    if not (named := _data_file(source)):
        return source
    file = Path(os.fsdecode(named.file))
    folder = Path(os.fsdecode(source.name)).parent
    path = next((path for path in (folder / file, file) if path.is_file()), None)
    if not path and file.is_absolute() and (folder / file.name).is_file():
        path = folder / file.name
        warnings.warn(f"{file} is gone, so the file of that name beside the scene is used", stacklevel=4)
    try:
        if not path:
            raise SceneError(
                f"data.file is {file}, but no such file is beside the scene or in the working folder"
            )
        edit = encode(f"data.file={json.dumps(str(path.absolute()))}")
        return source._replace(edits=(*source.edits, edit), data=data_in_file(path, named))
    except (SceneError, ImportError) as failure:
        try:
            compile_source(source, MAY_SET_SWEPT)
        except SceneError as refusal:
            raise (failure if "data.file" in str(refusal) else refusal) from None
        if path:
            warnings.warn(f"the scene goes without its data: {failure}", stacklevel=4)
    return source


def source_of(scene: SceneLike, changes: Mapping[str, Any]) -> Source:
    """With the changes, and with the data of any `data.file`."""
    source = edited_source(scene, changes)
    if any(_CHOOSES_DATA.fullmatch(path) and _is_data_key(path, changes[path]) for path in changes):
        return _with_named_data(source._replace(data=None))
    return source if source.data or isinstance(scene, Scene) else _with_named_data(source)


def _is_data_key(path: str, value: object) -> bool:
    """A parameter may be named data too."""
    return "." in path or value is None or isinstance(value, Mapping)


def merge(paths: Mapping[str, Any] | None, parameters: dict[str, Any]) -> dict[str, Any]:
    """A call's `set` and its keywords."""
    if paths is None:
        return parameters
    if not isinstance(paths, Mapping) or not all(isinstance(path, str) for path in paths):
        raise SceneError(
            'set must be a dict with dotted paths as its keys, such as {"solver.method": "jumps"}'
        )
    if twice := {path.removeprefix("parameters.") for path in paths} & parameters.keys():
        raise SceneError(f"{min(twice)} is given both in set and as a keyword; keep one")
    return {**paths, **parameters}


class Scene(Mapping[str, Any]):
    """A scene that has been read and checked. It never changes.

    It reads as a dict with the defaults filled in, so `{**scene, "title": "Mine"}` is another scene.

    Args:
        scene: A gallery name, a dict, another Scene, or the path of a scene, a result or a figure. An
            operator or a state in a dict may be a NumPy or SciPy array, or a QuTiP Qobj.
        set: Changes by dotted path, such as `{"solver.method": "jumps"}`.
        **parameters: New values: numbers, or text such as "13 MHz".

    Raises:
        SceneError: The scene is not valid.
    """

    def __init__(self, scene: SceneLike, *, set: Mapping[str, Any] | None = None, **parameters: Any) -> None:
        self.__setstate__(source_of(scene, merge(set, parameters)))
        for warning in self._compiled.warnings:
            warnings.warn(warning, stacklevel=2)

    @classmethod
    def _of(cls, source: Source) -> "Scene":
        scene = cls.__new__(cls)
        scene.__setstate__(source)
        return scene

    def __getstate__(self) -> tuple[Any, ...]:
        return tuple(self._source)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._source = Source(*state)
        self._compiled = compile_source(self._source, 0)

    def to_json(self) -> str:
        """The text that `qfringe check` prints, which the program reads too."""
        return str(library.qf_scene_json(self._compiled.pointer), "utf-8")

    def __getitem__(self, key: str) -> Any:
        return json.loads(self.to_json())[key]

    def __iter__(self) -> Iterator[str]:
        return iter(dict(json.loads(self.to_json())))

    def __len__(self) -> int:
        return len(json.loads(self.to_json()))

    def __hash__(self) -> int:
        return hash(self.to_json())

    def __repr__(self) -> str:
        return f"Scene({self.to_json().rstrip()})"


def gallery() -> list[str]:
    """The names of the built-in scenes. Each may be used without its number."""
    return texts(library.qf_gallery_name)
