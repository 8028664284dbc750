"""Scenes, and how names, files and dicts become them."""

import functools
import json
import os
import warnings
from collections.abc import Iterator, Mapping
from ctypes import c_char_p
from pathlib import Path
from typing import Any, NamedTuple, Union

from . import _archive
from ._convert import member
from ._library import Error, Owner, SceneError, encode, library, texts

SceneLike = Union["Scene", str, os.PathLike[str], Mapping[str, Any]]


class Source(NamedTuple):
    """What the library reads. Edits stay apart from the text, so that it knows what a scene only sweeps."""

    text: bytes
    name: bytes = b"scene"
    edits: tuple[bytes, ...] = ()


class Compiled(Owner):
    def __init__(self, source: Source, flags: int) -> None:
        error = Error()
        edits = (c_char_p * (len(source.edits) + 1))(*source.edits)
        address = library.qf_scene_parse(source.text, len(source.text), source.name, edits, flags, error)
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
            return Source(_archive.scene_text(Path(name)), os.fsencode(name))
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
    members = scene if isinstance(scene, Mapping) else Scene._of(_unedited_source(scene))
    return any(str(key).lower() == "model" and members[key] is not None for key in members)


def source_of(scene: SceneLike, changes: Mapping[str, Any]) -> Source:
    """Each change is as after --set."""
    source = _unedited_source(scene)
    if not changes:
        return source
    edits = [
        encode(f"{path}={json.dumps(member(path, value, lambda: _has_model(changes) or _has_model(scene)))}")
        for path, value in changes.items()
    ]
    return source._replace(edits=(*source.edits, *edits))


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
