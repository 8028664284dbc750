"""A result drawn by Matplotlib."""

import io
from typing import TYPE_CHECKING, Any

import numpy as np

try:
    from matplotlib.axes import Axes
    from matplotlib.cbook import is_math_text
    from matplotlib.colors import ListedColormap, LogNorm, Normalize
    from matplotlib.figure import Figure
    from matplotlib.mathtext import MathTextParser
except ImportError as cause:
    raise ImportError("a plot needs Matplotlib: pip install matplotlib") from cause

from ._view import Numbers, colour_table, rising_frame, value_range

if TYPE_CHECKING:
    from ._result import Result


def _drawable(text: str) -> str:
    """A formula that Matplotlib cannot set stays as it was typed."""
    try:
        if is_math_text(text):
            MathTextParser("path").parse(text)
    except ValueError:
        return text.replace("$", r"\$")
    return text


def _axis_label(axis: dict[str, str]) -> str:
    return f"{axis['name']} ({axis['unit']})" if axis["unit"] else axis["name"]


def _value_label(result: "Result") -> str:
    observable = result.scene["measure"]["observable"]
    unchanged = "raw" not in result.arrays and not result.info.get("derived")
    return observable if unchanged and isinstance(observable, str) else "value"


def _cell_edges(points: Numbers, scale: str) -> Numbers:
    """Halfway between the points, on the axis's own scale. A lone point gets a cell too."""
    if scale == "log":
        return np.asarray(np.exp(_cell_edges(np.log(points), "linear")))
    if points[0] == points[-1]:
        return np.asarray(points[0] + max(abs(points[0]), 1) * np.linspace(-0.5, 0.5, points.size + 1))
    beyond = np.pad(points, 1, "reflect", reflect_type="odd")
    return (beyond[:-1] + beyond[1:]) / 2


def _colours(result: "Result", style: dict[str, Any]) -> dict[str, Any]:
    view, (low, high) = result.scene["view"], value_range(result)
    rest = {key: value for key, value in style.items() if key not in ("vmin", "vmax")}
    low = low if style.get("vmin") is None else style["vmin"]
    high = high if style.get("vmax") is None else style["vmax"]
    norm = (LogNorm if view["scale"] == "log" else Normalize)(low, high, clip=True)
    return {
        "cmap": ListedColormap(colour_table(view, low, high) / 255),
        "norm": norm,
        "rasterized": True,
        **rest,
    }


def draw(result: "Result", ax: Axes | None, frame: int, style: dict[str, Any]) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(layout="constrained").add_subplot()
    view, axes = result.scene["view"], result._axes()
    x, y, values = rising_frame(result, result.values, frame)
    label = _drawable(view.get("value_label", _value_label(result)))
    if y is None:
        (line,) = ax.plot(x, values, **{"marker": "o" if x.size == 1 else "", **style})
        if result.stderr is not None:
            spread = rising_frame(result, result.stderr, frame)[2]
            ax.fill_between(
                x, values - spread, values + spread, color=line.get_color(), alpha=0.3, linewidth=0
            )
        ax.set(yscale=view["scale"], ylabel=label, ylim=None if view["range"] == "auto" else view["range"])
    else:
        if "shading" not in style:
            x, y = _cell_edges(x, axes["x"]["scale"]), _cell_edges(y, axes["y"]["scale"])
        ax.figure.colorbar(ax.pcolormesh(x, y, values, **_colours(result, style)), ax=ax, label=label)
        ax.set(yscale=axes["y"]["scale"], ylabel=_drawable(view.get("y_label", _axis_label(axes["y"]))))
    if "x" in axes:
        ax.set(xscale=axes["x"]["scale"], xlabel=_drawable(view.get("x_label", _axis_label(axes["x"]))))
    title = [_drawable(result.scene["title"])] if result.scene.get("title") else []
    if result.z is not None:
        title.append(f"{_axis_label(axes['z'])} = {np.format_float_positional(result.z[frame], 6, trim='-')}")
    ax.set_title(", ".join(title))
    return ax


def png(result: "Result") -> bytes:
    """Leaves pyplot's figures alone."""
    figure, file = Figure(layout="constrained"), io.BytesIO()
    draw(result, figure.add_subplot(), 0, {})
    figure.savefig(file, format="png")
    return file.getvalue()


def _draw_maps(result: "Result", panels: list[Axes], labels: tuple[str, str], row: int) -> None:
    arrays, view = result.arrays, result.scene["view"]
    edges = [_cell_edges(arrays[key], "linear") for key in "xy"]
    reach = float(np.nanmax(np.abs(arrays["residual"])))
    measured = (view, float(np.nanmin(arrays["data"])), float(np.nanmax(arrays["data"])))
    shown = (
        ("Data", arrays["data"], measured),
        ("Fit", arrays["model"], measured),
        (
            "Residual",
            arrays["residual"],
            ({**view, "colormap": "diverging", "scale": "linear"}, -reach, reach),
        ),
    )
    for ax, (title, values, (style, low, high)) in zip(panels, shown, strict=True):
        colours = ListedColormap(colour_table(style, low, high) / 255)
        mesh = ax.pcolormesh(*edges, values, cmap=colours, norm=Normalize(low, high), rasterized=True)
        ax.figure.colorbar(mesh, ax=ax)
        ax.axhline(arrays["y"][row], color="C1", linewidth=0.8)
        ax.set(title=title, xlabel=labels[0], ylabel=labels[1])


def _with_error(value: float, error: float) -> str:
    """To the error's second digit."""
    digits = 2 + np.floor(np.log10(abs(value) or 1)) - np.floor(np.log10(error)) if error > 0 else 6
    return f"{value:#.{int(np.clip(digits, 2, 15))}g} ± {error:#.2g}".replace(" ", "\N{NO-BREAK SPACE}")


def draw_fit(
    result: "Result", values: dict[str, float], errors: dict[str, float], figure: Figure | None
) -> Figure:
    """The panels of the program's figure: a curve has only the cut and its residual."""
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=(9, 4 if result.y is None else 7), layout="constrained")
    view, axes = result.scene["view"], result._axes()
    labels = {key: _drawable(view.get(f"{key}_label", _axis_label(axis))) for key, axis in axes.items()}
    x, y = result.arrays["x"], result.y
    data, model = (np.atleast_2d(result.arrays[name]) for name in ("data", "model"))
    if y is None:
        row, (cut, residual) = 0, figure.subplots(1, 2)
        residual.plot(x, result.arrays["residual"], ".")
        residual.set(title="Residual", xlabel=labels["x"])
    else:
        *panels, cut = figure.subplots(2, 2).flat
        probe = view.get("probe", ())
        row = int(np.argmin(abs(y - probe[1]))) if len(probe) == 2 else y.size // 2
        _draw_maps(result, panels, (labels["x"], labels["y"]), row)
        cut.set_title(f"{labels['y']} = {y[row]:g}")
    cut.plot(x, data[row], ".", x, model[row], "-")
    cut.set(
        xlabel=labels["x"],
        ylabel=_drawable(view.get("value_label", _axis_label(result.info["data"]["value"]))),
    )
    pairs = (
        f"{name}\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{_with_error(values[name], errors[name])}"
        for name in values
    )
    figure.suptitle(",   ".join(pairs), wrap=True, fontsize="medium")
    return figure
