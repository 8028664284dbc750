"""Figures and movies, judged by their pixels and by other programs."""

import base64
import io
import json
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image
from results import axis, save_result, view

RAMP = (np.arange(12.0).reshape(3, 4) * 20 + 10.5) / 256  # the middles of levels 10, 30, … 230
LEVELS = (RAMP * 256).astype(int)
SMALL = {"sweep": {"x": axis("epsilon", -2, 2, 9), "y": axis("amplitude", 0, 3, 7)}}

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.fixture
def draw(qfringe):
    """Renders the values and returns the PNG's pixels."""

    def run(values, scene=None, **settings):
        save_result("in.npz", values, **(scene or {}))
        qfringe("render", "in.npz", "-o", "out.png", *view(**settings))
        return pixels("out.png")

    return run


def tool(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"no {command[0]}")
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


def colours(name):
    lines = (ROOT / "assets" / "colormaps" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return np.array(list(bytes.fromhex(" ".join(line for line in lines if line[0] != "#")))).reshape(256, 3)


def runs(mask):
    edges = np.flatnonzero(np.diff(np.r_[0, mask, 0]))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2)]


def coloured_boxes(image):
    """The maps and colour bars of one row of panels, from the left, as pairs of slices."""
    coloured = np.ptp(image, axis=2) > 20
    rows = max(runs(coloured.any(axis=1)), key=lambda run: run.stop - run.start)
    return [(rows, columns) for columns in runs(coloured[rows].mean(axis=0) > 0.8)]


def cell_centres(image, shape):
    """With the bottom row first."""
    y, x = (
        ((np.arange(n) + 0.5) * size / n).astype(int) for n, size in zip(shape, image.shape[:2], strict=True)
    )
    return image[::-1][np.ix_(y, x)]


def pdf_text(qfringe, *arguments):
    qfringe(*arguments, "-o", "out.pdf")
    return tool("pdftotext", "-raw", "out.pdf", "-").replace("\u00a0", " ")


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("viridis", (68, 1, 84), (253, 231, 37)),
        ("magma", (0, 0, 4), (252, 253, 191)),
        ("inferno", (0, 0, 4), (252, 255, 164)),
        ("cividis", (0, 34, 78), (254, 232, 56)),
        ("grey", (0, 0, 0), (255, 255, 255)),
    ],
)
def test_each_pixel_has_its_values_colour(draw, name, first, last):
    table = colours(name)
    assert (tuple(table[0]), tuple(table[-1])) == (first, last)
    for colormap, levels in ((name, LEVELS), (f"{name}_r", 255 - LEVELS)):
        image = draw(RAMP, bare=True, width=40, range=[0, 1], colormap=colormap)
        np.testing.assert_array_equal(image, table[levels][::-1].repeat(10, axis=0).repeat(10, axis=1))


@pytest.mark.parametrize("given", ["auto", [-0.25, 1]])
def test_the_diverging_map_is_centred_on_zero(draw, given):
    below, zero, above = draw([[-0.25, 0, 1]], bare=True, width=3, colormap="diverging", range=given)[0]
    assert zero.min() > 240 and below[2] > below[0] + 50 and above[0] > above[2] + 50
    assert below.sum() > above.sum() + 200


def test_log_scale_clipping_and_missing_values(draw):
    image = draw([[0, 1e-9, 0.0101, 1, np.nan]], bare=True, width=5, scale="log")[0]
    np.testing.assert_array_equal(image[:4], colours("viridis")[[0, 0, 128, 255]])
    assert tuple(image[4]) == (154, 154, 154)


def test_cells_smaller_than_a_pixel_are_averaged(draw):
    image = draw(np.tile([0, 0, 1.0], (30, 10)), bare=True, width=10, colormap="grey")
    assert image.shape == (10, 10, 3) and (image == 85).all()


@pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
def test_cells_are_sharp_upright_and_centred_on_their_ticks(qfringe, ending):
    values = np.resize(RAMP, (5, 5))
    save_result("in.npz", values)
    qfringe("render", "in.npz", "-o", f"out.{ending}", *view(range=[0, 1], width="4 in", dpi=200))
    if ending == "svg":
        tool("rsvg-convert", "-w", "800", "out.svg", "-o", "out.png")
    if ending == "pdf":
        tool("pdftoppm", "-r", "200", "-png", "-singlefile", "out.pdf", "out")
    image = pixels("out.png")
    (rows, columns), bar = coloured_boxes(image)
    area, expected = image[rows, columns], colours("viridis")[(values * 256).astype(int)]
    assert np.abs(cell_centres(area, (5, 5)) - expected).max() <= 1
    assert (area[:, :, None] == expected.reshape(-1, 3)).all(axis=3).any(axis=2).mean() > 0.9
    assert np.abs(cell_centres(image[bar], (8, 1))[:, 0] - colours("viridis")[16::32]).max() <= 6

    ticks = [(run.start + run.stop) / 2 for run in runs(image[rows.stop + 8, : columns.stop, 0] < 128)]
    np.testing.assert_allclose(ticks, columns.start + (np.arange(5) + 0.5) * area.shape[1] / 5, atol=1.5)


def test_one_journal_column(qfringe):
    save_result("in.npz", RAMP)
    qfringe(
        "render", "in.npz", "-o=a.png", "-o=a.pdf", "-o=a.svg", *view(width="86 mm", height="2 in", dpi=600)
    )
    with Image.open("a.png") as png:
        assert png.size == (2031, 1200) and png.info["dpi"] == pytest.approx((600, 600), abs=0.02)
    assert re.search(r"Pages: +1\n.*Page size: +243.78 x 144 pts", tool("pdfinfo", "a.pdf"), re.S)
    fonts = tool("pdffonts", "a.pdf").splitlines()[2:]
    assert fonts and all(line.split()[-5] == "yes" for line in fonts)
    svg = ElementTree.parse("a.svg").getroot()
    assert svg.get("height") == "144pt" and re.fullmatch(r"243\.7\d*pt", svg.get("width"))
    assert len(svg.findall(".//{*}image")) == 2 and len(svg.findall(".//{*}path")) > 10


def test_text_appears_as_typed(qfringe):
    save_result("in.npz", RAMP, title="R&D <b>(Привет</b> 50% \\")
    text = pdf_text(
        qfringe, "render", "in.npz", *view(x_label=r"$\omega/\Delta$ & a_b", value_label="$5 or $6")
    )
    for expected in ("R&D <b>(Привет</b> 50% \\", "ω/Δ & a_b", "−2"):
        assert expected in text
    assert "$5or$6" in "".join(text.split())


@pytest.mark.parametrize("ending", ["png", "svg", "pdf", "gif", "mp4"])
def test_a_figure_computes_its_values_again(qfringe, ending):
    if ending in ("gif", "mp4"):
        tool("ffmpeg", "-version")
    scene = {
        "title": "qfringe-scene-1:e30= (ε",
        "parameters": {"delta": 0.1 + 0.2, "relaxation": 0.1, "periods": 2},
        "sweep": {**SMALL["sweep"], "z": axis("phase", 0, 1, 2)},
        "solver": {"method": "jumps", "trajectories": 8, "seed": 5},
        "view": {"width": 300},
    }
    qfringe("run", "-", "--device=cpu", "-o", f"a.{ending}", "-o", "a.csv", scene=scene)
    with open(f"a.{ending}", "rb") as figure, open("a.csv") as table:
        data, rows = figure.read(), table.read()
    carried = base64.b64decode(re.search(rb"qfringe-scene-1:([A-Za-z0-9+/=]+)", data)[1])
    assert json.loads(carried) == json.loads(qfringe("check", "-", scene=scene).stdout)
    assert qfringe("--version").stdout.strip().encode() in data
    assert qfringe("run", f"a.{ending}", "--device=cpu").stdout == rows


def test_results_side_by_side_share_one_colour_bar(qfringe):
    save_result("a.npz", [[0, 0.25]] * 2, parameters={"delta": 0.5})
    save_result("b.npz", [[0.5, 1]] * 2, parameters={"delta": 2})
    qfringe("render", "a.npz", "b.npz", "-o", "out.png")
    image = pixels("out.png")
    first, second, _bar = coloured_boxes(image)
    shown = [cell_centres(image[box], (1, 2))[0] for box in (first, second)]
    np.testing.assert_array_equal(np.concatenate(shown), colours("viridis")[[0, 64, 128, 255]])
    text = pdf_text(qfringe, "render", "a.npz", "b.npz")
    assert all(part in text for part in ("(a)", "(b)", "Δ = 0.5", "Δ = 2"))
    assert "one result" in qfringe("render", "a.npz", "b.npz", "-o", "out.csv", status=2).stderr


@pytest.mark.parametrize(
    ("edits", "label"),
    [
        ((), "Difference"),
        (('--set=process=[{"op": "transpose"}]',), "Difference"),
        (('--set=process=[{"op": "blur"}]', *view(panels=["raw"])), "Derived"),
    ],
)
def test_a_difference_is_not_drawn_as_a_population(qfringe, edits, label):
    save_result("a.npz", RAMP)
    save_result("b.npz", RAMP[::-1])
    qfringe("matrix", "subtract", "a.npz", "b.npz", "-o", "difference.npz", "--device=cpu")
    text = pdf_text(qfringe, "render", "a.npz", "difference.npz", *edits)
    assert text.count("Population") == text.count(label) == 1


@pytest.mark.parametrize("along", ["x", "y"])
def test_a_cut_is_marked_on_the_map_and_shows_that_line(draw, along):
    values = np.zeros((5, 5))
    values[3, 1] = 1  # at epsilon = -1, amplitude = 3
    image = draw(values, panels=["map", f"cut_{along}"], probe=[-0.9, 3.2], bare=True, width=1000, height=400)
    y, x = np.nonzero(np.abs(image - (213, 94, 0)).max(axis=2) < 40)
    width = runs((image != 255).any(axis=2).mean(axis=0) > 0.9)[0].stop
    if along == "x":
        assert np.abs(y[x < width] - 0.3 * 400).max() < 3
    else:
        assert np.abs(x[x < width] - 0.3 * width).max() < 3
    peak = x[x > width][y[x > width].argmin()]
    assert (peak - (1000 - width)) / width == pytest.approx(0.3 if along == "x" else 0.7, abs=0.01)


def test_guides_lie_on_the_resonances_and_the_edge(draw):
    scene = {"parameters": {"frequency": 1.5}}
    settings = {"bare": True, "width": 500, "range": [0, 1], "colormap": "grey"}
    lit = draw(np.zeros((5, 5)), scene, guides=["resonances"], **settings)[:, :, 0] > 60
    assert [(run.start + run.stop) / 2 for run in runs(lit.any(axis=0))] == pytest.approx(
        [100, 250, 400], abs=1
    )
    y, x = np.nonzero(draw(np.zeros((5, 5)), scene, guides=["edge"], **settings)[:, :, 0] > 60)
    assert np.ptp(x) > 480 and np.abs(np.abs(449.5 - y) - np.abs(x - 249.5)).max() < 3


def test_a_curve_has_its_error_band(draw):
    scene = {"stderr": np.full(9, 0.1)}
    column = draw(np.full(9, 0.7), scene, bare=True, width=200, height=200, range=[0, 1])[:, 100]
    assert runs((column != 255).any(axis=1)) == [slice(40, 80)]
    assert column[:, 0].argmin() in (59, 60)


def test_every_kind_of_panel(qfringe):
    panels = ["map", "raw", "stderr", "fourier", "cut_x", "cut_y", "trace"]
    scene = {
        **SMALL,
        "solver": {"method": "jumps", "trajectories": 4},
        "process": [{"op": "derivative", "along": "x"}],
    }
    qfringe("run", "-", "-o", "in.npz", scene=scene)
    text = "".join(pdf_text(qfringe, "render", "in.npz", *view(panels=panels, probe=[1, 2])).split())
    for expected in ("(g)", "Derivative", "Standarderror", "Fouriermagnitude", "A=2.0", "ε=1.0", "Timet"):
        assert expected in text


@pytest.mark.parametrize(
    "values", [0.5, [0.5], [[0.5]], [[0.0, 0.0]], [[0.1], [0.2]], [np.nan] * 2, [[[0.5]]]]
)
def test_degenerate_results_can_be_drawn(draw, values):
    image = draw(values, width=300, theme="dark", guides=["resonances", "edge"])
    assert image[0, 0].max() < 40 and image.max() > 200


def test_a_trace_is_drawn_and_drawn_again(qfringe):
    qfringe("trace", "-", "--set=amplitude=2", "-o=a.png", "-o=a.npz", *view(width=500), scene={})
    qfringe("render", "a.npz", "-o", "b.png")
    np.testing.assert_array_equal(pixels("a.png"), pixels("b.png"))
    assert np.ptp(pixels("a.png"), axis=2).max() > 100
    assert "Time t" in pdf_text(qfringe, "render", "a.npz")


@pytest.mark.parametrize(("observable", "symbol"), [("p3", "P3"), ({"operator": "ZZ"}, "⟨O⟩")])
def test_a_models_own_parameters_and_observable_are_labelled(qfringe, observable, symbol):
    scene = {
        "parameters": {"my_gap": 1, "periods": 1},
        "model": {"levels": 4, "hamiltonian": [{"operator": "XX", "coefficient": "my_gap"}]},
        "sweep": {"x": axis("my_gap", 0, 1, 5)},
        "measure": {"observable": observable},
        "view": {"panels": ["map", "trace"]},
    }
    qfringe("run", "-", "-o", "in.npz", scene=scene)
    text = "".join(pdf_text(qfringe, "render", "in.npz").split())
    assert "my_gap=0.5" in text and text.count(symbol) == 2


STACK = np.linspace(0, 1, 5)[:, None, None] * np.ones((5, 2, 2))
STACK_COLOURS = [0, 64, 128, 192, 255]


@pytest.mark.parametrize("ending", ["mp4", "gif"])
def test_a_movie_has_one_colour_range(qfringe, ending):
    tool("ffmpeg", "-version")
    save_result("in.npz", STACK)
    name = f"./-a: $(b) %d.{ending}"
    qfringe("render", "in.npz", "-o", name, *view(width=321, fps=10))
    entries = "stream=width,nb_read_frames:format=duration"
    found = json.loads(
        tool("ffprobe", "-v", "warning", "-count_frames", "-show_entries", entries, "-of", "json", name)
    )
    assert found["streams"] == [{"width": 322, "nb_read_frames": "5"}]
    assert float(found["format"]["duration"]) == pytest.approx(0.5)
    tool("ffmpeg", "-v", "error", "-i", name, "-r", "10", "frame%d.png")
    shown = [pixels(f"frame{n}.png")[100, 120] for n in range(1, 6)]
    assert np.abs(shown - colours("viridis")[STACK_COLOURS]).max() <= 6


def test_an_mp4_says_what_its_colours_are(qfringe):
    tool("ffmpeg", "-version")
    save_result("in.npz", STACK)
    qfringe("render", "in.npz", "-o", "a.mp4", *view(width=100))
    tags = {"color_space": "bt709", "color_primaries": "bt709", "color_transfer": "iec61966-2-1"}
    found = tool(
        "ffprobe", "-v", "error", "-show_entries", f"stream={','.join(tags)}", "-of", "json", "a.mp4"
    )
    assert json.loads(found)["streams"] == [tags]


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("100%done.png", None),
        ("my%20data.png", None),
        ("5%décalé.svg", None),
        ("f%d.png", "f0.png"),
        ("100%done-%d.png", "100%done-0.png"),
        ("t%02dns.png", "t00ns.png"),
        ("f%03d.svg", "f000.svg"),
        ("f%03d.PDF", "f000.PDF"),
    ],
)
def test_only_a_place_for_a_number_gives_numbered_frames(qfringe, tmp_path, name, first):
    save_result("in.npz", STACK)
    qfringe("render", "in.npz", "-o", name)
    written = sorted(path.name for path in tmp_path.iterdir() if path.name != "in.npz")
    assert (written[0], len(written)) == ((first, 5) if first else (name, 1))


def test_numbered_vector_frames_each_show_their_own(qfringe):
    save_result("in.npz", STACK)
    qfringe("render", "in.npz", "-o", "f%d.pdf", "-o", "f%d.svg", *view(bare=True))
    for n, colour in enumerate(colours("viridis")[STACK_COLOURS]):
        with open(f"f{n}.svg") as svg:
            image = base64.b64decode(re.search(r"base64,([^\"]+)", svg.read())[1])
        assert Image.open(io.BytesIO(image)).convert("RGB").getpixel((0, 0)) == tuple(colour)
        tool("pdftoppm", "-png", "-singlefile", "-scale-to", "40", f"f{n}.pdf", "page")
        assert np.abs(pixels("page.png")[10, 10] - colour).max() <= 1


def test_a_gif_is_no_faster_than_it_can_be(qfringe):
    tool("ffmpeg", "-version")
    save_result("in.npz", STACK)
    qfringe("render", "in.npz", "-o", "a.gif", *view(width=100, fps=500))
    with Image.open("a.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (5, 20)


def test_numbered_frames_differ_only_in_the_map_and_the_value_above_it(qfringe, tmp_path):
    save_result("in.npz", STACK)
    qfringe("render", "in.npz", "-o", "frame%02d.png", *view(width=400))
    assert sorted(path.name for path in tmp_path.glob("*.png")) == [f"frame0{n}.png" for n in range(5)]
    frames = np.array([pixels(f"frame0{n}.png") for n in range(5)])
    np.testing.assert_array_equal(frames[:, 150, 150], colours("viridis")[STACK_COLOURS])
    rows, columns = coloured_boxes(frames[0])[0]
    changed = (frames != frames[0]).any(axis=(0, 3))
    assert changed[: rows.start].any()
    changed[: rows.stop, columns] = False
    assert not changed.any()


def test_a_still_of_a_stack_names_each_frame(qfringe):
    save_result("in.npz", STACK)
    text = pdf_text(qfringe, "render", "in.npz")
    assert all(f"Δ = {delta:.2f}" in text for delta in np.linspace(1, 2, 5))


def test_the_spectra_of_a_stack_are_cropped_alike(draw):
    wave = np.cos(np.linspace(0, 6 * np.pi, 64)) * np.ones((64, 1))
    image = draw([wave, wave], panels=["fourier"], bare=True, width=600, height=200, columns=2)
    first, second = (image[:, run] for run in runs((image != 255).any(axis=(0, 2))))
    alone = draw(wave, panels=["fourier"], bare=True, width=first.shape[1], height=200)
    np.testing.assert_array_equal(first, alone)
    np.testing.assert_array_equal(second, alone)


def test_noise_does_not_keep_a_spectrum_from_being_cropped(qfringe):
    wave = np.cos(np.linspace(0, 8 * np.pi, 200)) * np.ones((200, 1))
    save_result("in.npz", wave + np.random.default_rng(1).normal(0, 0.2, wave.shape), stderr=0 * wave + 0.2)
    qfringe("render", "in.npz", "-o", "out.png", *view(panels=["fourier"], bare=True, width=200, height=200))
    bright = pixels("out.png")[100, :, 1] > 200
    assert np.ptp(np.flatnonzero(bright)) > 80


def test_equal_numbers_are_each_written_out(qfringe):
    save_result("a.npz", 0.375)
    assert pdf_text(qfringe, "render", "a.npz", "a.npz", *view(columns=1)).count("0.375") == 2


def test_a_missing_or_failing_ffmpeg_is_explained(qfringe, tmp_path):
    save_result("in.npz", STACK)
    (tmp_path / "a.mp4").write_text("old")
    render = ("render", "in.npz", "-o", "a.mp4")
    assert "apt install ffmpeg" in qfringe(*render, env={"PATH": str(tmp_path)}, status=1).stderr
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\necho no such encoder >&2\nexit 1\n")
    (tmp_path / "ffmpeg").chmod(0o755)
    assert "no such encoder" in qfringe(*render, env={"PATH": str(tmp_path)}, status=1).stderr
    assert (tmp_path / "a.mp4").read_text() == "old"


@pytest.mark.parametrize(
    ("output", "settings", "cause"),
    [
        ("a.jpg", {}, ".png"),
        ("a.mp4", {}, "no z axis"),
        ("missing/a.png", {}, "no folder missing"),
        ("a.png", {"width": "50 in", "dpi": 1000}, "view.dpi"),
        ("a.png", {"width": 4}, "86 mm"),
        ("a.pdf", {"panels": ["stderr"]}, "jumps"),
    ],
)
def test_a_bad_output_is_refused_before_any_computing(qfringe, tmp_path, output, settings, cause):
    done = qfringe("run", "-", "-o", "first.csv", "-o", output, *view(**settings), scene=SMALL, status=2)
    assert cause in done.stderr and output in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_derivative_has_its_unit(qfringe):
    save_result("a.npz", np.eye(3), units="GHz", view={"value_label": "Population"})
    text = "".join(pdf_text(qfringe, "render", "a.npz", '--set=process=[{"op": "derivative"}]').split())
    assert "Population" not in text and "Derivative" in text and text.count("GHz") == 3
