"""A scene with measured data: its panels, and what its results and figures keep."""

import json
import pathlib
import shutil

import numpy as np
import pytest
from test_figures import cell_centres, coloured_boxes, colours, pdf_text, pixels, runs, tool

GATE, POWER = np.linspace(-2, 2, 9), np.linspace(0, 3, 5)
SCENE = {
    "parameters": {"delta": 0.3, "epsilon": "gate", "amplitude": "power"},
    "data": {"file": "dot.csv"},
    "sweep": {"x": {"parameter": "gate"}, "y": {"parameter": "power"}},
    "fit": {"free": [{"parameter": "delta", "from": 0.1, "to": 1}]},
}
SIGNAL = 50 + np.random.default_rng(1).normal(size=(5, 9))

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def write_data(*values, header="gate (mV),power,signal (pA)"):
    table = np.stack([*np.meshgrid(GATE, POWER), *values]).reshape(2 + len(values), -1).T
    np.savetxt("dot.csv", table, "%.17g", ",", header=header, comments="")


@pytest.fixture(autouse=True)
def files(in_scratch_folder):
    write_data(SIGNAL)
    pathlib.Path("dot.json").write_text(json.dumps(SCENE))


def least_squares_model(theory, data):
    terms, present = np.column_stack([theory.ravel(), np.ones(theory.size)]), ~np.isnan(data.ravel())
    return (terms @ np.linalg.lstsq(terms[present], data.ravel()[present], rcond=None)[0]).reshape(data.shape)


def test_a_result_keeps_the_data_and_the_residual(qfringe):
    signal = SIGNAL.copy()
    signal[4, 6:] = np.nan
    write_data(signal)
    qfringe("run", "dot.json", "-o", "dot.npz")
    result = np.load("dot.npz")
    model = least_squares_model(result["values"], signal)
    np.testing.assert_array_equal(result["data"], signal)
    np.testing.assert_allclose(result["model"], model, rtol=1e-12)
    np.testing.assert_allclose(result["residual"], signal - model, atol=1e-11)
    assert json.loads(str(result["info"]))["data"]["value"] == {"name": "signal", "unit": "pA"}
    assert "covariance" not in result


def test_a_result_needs_no_other_file(qfringe):
    write_data(SIGNAL, SIGNAL[::-1], header="gate,power,I,Q")
    qfringe("run", "dot.json", "--set", "data.crop.x=[-1,2]", "-o", "dot.npz", "-o", "first.png")
    pathlib.Path("dot.csv").unlink()
    assert qfringe("render", "dot.npz", "-o", "second.png").stderr == ""
    np.testing.assert_array_equal(pixels("first.png"), pixels("second.png"))
    qfringe("run", "dot.npz", "--set", "delta=0.5", "-o", "again.npz")
    again = np.load("again.npz")
    np.testing.assert_array_equal(
        again["data_real"] + 1j * again["data_imaginary"], (SIGNAL + 1j * SIGNAL[::-1])[:, 2:]
    )
    assert not np.allclose(again["residual"], np.load("dot.npz")["residual"])


def test_a_result_keeps_the_label_of_an_axis_with_a_unit(qfringe):
    qfringe("run", "dot.json", "--set", "view.x_label=Plunger", "-o", "dot.npz")
    qfringe("run", "dot.npz", "-o", "again.npz")
    assert json.loads(str(np.load("again.npz")["scene"]))["view"]["x_label"] == "Plunger"


def test_each_panel_has_its_values_colours(qfringe):
    qfringe("run", "dot.json", "--set", "view.panels=[data,map]", "-o", "dot.npz", "-o", "both.png")
    result, image = np.load("dot.npz"), pixels("both.png")
    low, high = SIGNAL.min(), SIGNAL.max()
    for name, box in zip(["data", "model"], coloured_boxes(image)[:2], strict=True):
        levels = np.minimum((result[name] - low) / (high - low) * 256, 255).astype(int)
        np.testing.assert_array_equal(cell_centres(image[box], SIGNAL.shape), colours("viridis")[levels])
    qfringe(
        "render", "dot.npz", "--set", "view.panels=[residual]", "--set", "view.bare=true", "-o", "left.png"
    )
    levels = np.minimum((result["residual"] / abs(result["residual"]).max() + 1) * 128, 255).astype(int)
    np.testing.assert_array_equal(
        cell_centres(pixels("left.png"), SIGNAL.shape), colours("diverging")[levels]
    )


def test_a_cut_shows_the_data_as_points(qfringe):
    qfringe("run", "dot.json", "--set", "view.panels=[cut_x]", "--set", "view.probe=[0,0.8]", "-o", "cut.png")
    blue = (pixels("cut.png") == (0, 114, 178)).all(axis=2)
    heights = [np.nonzero(blue[:, dot])[0].mean() for dot in runs(blue.any(axis=0))]
    assert np.corrcoef(heights, SIGNAL[1])[0, 1] < -0.9999


def test_the_figure_gives_the_values_and_a_fits_errors(qfringe):
    text = " ".join(pdf_text(qfringe, "run", "dot.json", "-o", "dot.npz").split())
    for words in ["Data", "Theory", "Residual (pA)", "signal (pA)", "gate (mV)", "power = 1.5", "= 0.3"]:
        assert words in text
    assert "504.567 x" in tool("pdfinfo", "out.pdf")  # points, in 178 mm
    np.savez("fit.npz", **np.load("dot.npz"), covariance=[[0.012**2]])
    text = pdf_text(qfringe, "render", "fit.npz", "--set", "title=Dot", "-o", "copy.npz")
    assert "= 0.300 ± 0.012" in text and "Fit" in text
    assert np.load("copy.npz")["covariance"] == 0.012**2
    assert "±" not in pdf_text(qfringe, "render", "fit.npz", "--set", "fit.background=[rows]")
    assert "±" not in pdf_text(qfringe, "run", "fit.npz")


def test_a_figure_finds_its_data_or_shows_the_theory_alone(qfringe):
    qfringe("run", "dot.json", "--set", "view.panels=[data,map,residual]", "-o", "dot.png", "-o", "dot.npz")
    pathlib.Path("moved").mkdir()
    shutil.move("dot.png", "moved")
    assert "Residual" in pdf_text(qfringe, "run", "moved/dot.png")
    shutil.move("dot.csv", "moved")
    assert "beside the scene is used" in qfringe("run", "moved/dot.png").stderr
    pathlib.Path("moved/dot.csv").unlink()
    assert "dot.csv is gone" in qfringe("run", "moved/dot.png", "-o", "alone.npz", "-o", "alone.png").stderr
    assert "data" not in np.load("alone.npz")
    np.testing.assert_array_equal(np.load("alone.npz")["values"], np.load("dot.npz")["values"])


def test_a_curve_has_points_and_a_residual(qfringe):
    np.savetxt("dot.csv", np.column_stack([GATE, SIGNAL[0]]))
    text = pdf_text(qfringe, "run", "dot.json", "--set", "sweep.y=null", "--set", "amplitude=1")
    assert "Residual" in text and "(b)" in text and "(c)" not in text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "dot.json", "-o", "dot.csv"], "holds the measurement"),
        (["trace", "dot.json", "-o", "./dot.csv"], "holds the measurement"),
        (["data", "dot.csv", "-o", "dot.csv"], "holds the measurement"),
        (["run", "dot.csv"], "use qfringe data dot.csv"),
        (["render", "dot.csv", "-o", "out.png"], "use qfringe data dot.csv"),
        (["run", "1", "--set", "view.panels=[data]", "-o", "out.png"], "the scene has no data"),
        (
            [
                "run",
                "dot.json",
                "--set=view.panels=[residual]",
                '--set=process=[{"op":"fourier"}]',
                "-o",
                "out.png",
            ],
            "changes the axes",
        ),
        (["run", "dot.json", "--set", "data.file=other.csv"], "a file that exists"),
    ],
)
def test_refusals_leave_the_data_alone(qfringe, arguments, words):
    before = pathlib.Path("dot.csv").read_bytes()
    assert words in qfringe(*arguments, status=2).stderr
    assert pathlib.Path("dot.csv").read_bytes() == before
