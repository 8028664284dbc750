"""A scene as a live page, in the form that render/figure/html_file.c writes."""

import base64
import html
import os
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._compute import run
from ._evaluator import ProgressOption
from ._result import Result
from ._scene import SceneLike

_TEMPLATE = Path(__file__).with_name("page.html")


class Page:
    """A live figure. A notebook shows it, and `save` writes it for any browser.

    Attributes:
        html: The whole file.
        height: Of its frame in a notebook, in pixels.
    """

    def __init__(self, text: str, height: int) -> None:
        self.html = text
        self.height = height

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.html, "utf-8")

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="A live figure" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: {self.height:d}px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )

    def __repr__(self) -> str:
        return "<qfringe.Page: show it in a notebook, or save it as .html>"


def _packed_data(result: Result) -> bytes:
    """As render/figure/packed_data.c has it, or nothing where the scene's figure would not show it."""
    arrays, panels = result.arrays, result.scene["view"].get("panels")
    is_map = "y" in result.scene["sweep"]
    if "data" not in arrays or (is_map and panels and not {"data", "residual", "cut_x", "cut_y"} & {*panels}):
        return b""
    names = ["data_real", "data_imaginary"] if "data_imaginary" in arrays else ["data"]
    parts = np.array([arrays[name].ravel() for name in names])
    mean = np.nanmean(parts, axis=1, keepdims=True)
    reach = np.nanmax(np.abs(parts - mean), axis=1, keepdims=True)
    described = result.info["data"]
    texts = [
        described["value"]["name"],
        *(described.get(key, {}).get("unit", "") for key in ("value", "x", "y")),
    ]
    numbers = [*np.resize(mean, 2), *np.resize(reach, 2)]
    header = struct.pack("<4d128s16s16s16s", *numbers, *(text.encode() for text in texts))
    return header + bytes(((parts - mean) / np.where(reach > 0, reach, 1)).astype("<f4"))


def _fill(template: str, result: Result) -> str:
    title = html.escape(result.scene.get("title") or "qfringe")
    stamp = base64.b64encode(result.scene.to_json().encode()).decode()
    head = f'<meta name="scene" content="qfringe-scene-1:{stamp}\n">\n<title>{title}</title>'
    png = base64.b64encode(result._repr_png_() or b"").decode()
    picture = f'<img alt="The computed figure" src="data:image/png;base64,{png}">' if png else ""
    notes = html.escape(result.scene.get("notes") or "")
    data = base64.b64encode(_packed_data(result)).decode()
    figure = f'<article data-measured="{data}"><h1>{title}</h1>\n{picture}\n<p>{notes}</p></article>'
    return template.replace("<!--head-->", head, 1).replace("<!--figures-->", figure, 1)


def explore(
    scene: SceneLike,
    *,
    height: int = 720,
    device: str = "auto",
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
    progress: ProgressOption = True,
    **parameters: Any,
) -> Page:
    """Makes a live figure with the scene's sliders. It computes in the browser, and so outlives the kernel.

    Args:
        scene: A Scene, or whatever makes one: a gallery name, a path or a dict.
        height: Of the figure in a notebook, in pixels.
        device, threads, set, progress, **parameters: As for `run`, which computes the first picture.

    Raises:
        RuntimeError: The package was built without the page.
    """
    if not _TEMPLATE.exists():
        raise RuntimeError(
            "this qfringe was built without pages for browsers: install its wheel, or run scripts/run in its "
            "checkout, which sets up their tools, and then pip install . there"
        )
    result = run(scene, device=device, threads=threads, set=set, progress=progress, **parameters)
    return Page(_fill(_TEMPLATE.read_text("utf-8"), result), int(height))
