"""qfringe data, on files that these tests write."""

import os
import pathlib

import h5py
import netCDF4
import numpy as np
import pytest
from measured_files import (
    COMPLEX,
    FLAT,
    FLAT_X,
    FLAT_Y,
    IMAGINARY,
    MATRIX,
    PATH,
    REAL,
    ROWS,
    TIDY_FORMS,
    WAYS_TO_OTHER_FILES,
    X,
    Y,
    hdf5,
    lines,
    saved,
    text,
    write_with_numbers_elsewhere,
)
from test_figures import cell_centres, colours, pdf_text, pixels

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
NAMES = "gate,power,signal\n"


@pytest.fixture
def read(qfringe):
    """Checks the map, and returns the notices."""

    def run(write, values=REAL, *options, x=X, y=Y):
        write()
        notices = qfringe("data", PATH, "-o", "map.npz", *options).stderr
        found = np.load("map.npz")
        np.testing.assert_array_equal(found["x"], x)
        np.testing.assert_array_equal(found.get("y"), y)
        got = found["real"] + 1j * found["imaginary"] if "real" in found else found["values"]
        assert got.shape == values.shape
        np.testing.assert_array_equal(got, values)
        return notices

    return run


def without(*place):
    values = REAL.copy()
    values[place] = np.nan
    return values


def netcdf_4():
    with netCDF4.Dataset(PATH, "w") as file:
        for name, values in {"gate": X, "power": Y}.items():
            file.createDimension(name, len(values))
            file.createVariable(name, "d", [name])[:] = values
        file.createVariable("signal", "f", ["power", "gate"], zlib=True, fill_value=-1)[:3] = REAL[:3]


QTLAB = "".join(
    f"# Column {i}:\n#\tname: {name}\n#\ttype: {kind}\n"
    for i, name, kind in [(1, "gate (mV)", "coordinate"), (2, "power", "coordinate"), (3, "signal", "value")]
)
PLOTTR = hdf5(
    {"data/a": FLAT, "data/gate": FLAT_X, "data/power": FLAT_Y}, {"data/a": {"axes": ["power", "gate"]}}
)
OTHER_FORMS = {
    "qtlab": (text(QTLAB + lines(ROWS, "\t")), REAL),
    "utf-16": (text(lines([["a", "b", "c"], *ROWS], "\t").replace("-", "\u2212"), "utf-16"), REAL),
    "title and footer": (text("Cooldown 7\n\n" + NAMES + lines(ROWS) + "end of scan\n"), REAL),
    "column of text": (text("note," + NAMES + lines(["fine", *row] for row in ROWS)), REAL),
    "complex text": (text(lines(zip(FLAT_X, FLAT_Y, COMPLEX.ravel(), strict=True))), COMPLEX),
    "gnuplot matrix": (text("6 " + lines([X, *MATRIX], " ")), REAL),
    "table in npy": (saved(np.save, np.asfortranarray(ROWS)), REAL),
    "plottr": (PLOTTR, REAL),
    "netcdf 4": (netcdf_4, without(3)),
}
FORMS = TIDY_FORMS | OTHER_FORMS


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_map(read, form):
    read(*FORMS[form])


@pytest.mark.parametrize(
    ("content", "values", "notice"),
    [
        (lines(ROWS[:-2]), without(3, slice(4, None)), "2 of the 24 points are missing"),
        (lines(ROWS[:-1]) + "3.0,4", without(3, 5), "the last line is left out"),
        (lines(ROWS).replace(f",{REAL[1, 2]}\n", ",\n"), without(1, 2), "1 of the 24"),
        (lines(ROWS).replace(f",{REAL[1, 2]}\n", ",#DIV/0!\n"), without(1, 2), "1 of the 24"),
        (lines(ROWS).replace(f",{REAL[1, 2]}\n", ",9.9e37\n"), without(1, 2), "1 of the 24"),
        (lines(ROWS).replace("0.5,20.25", "nan,20.25"), without(1, 2), "1 value has no number on an axis"),
        (lines(ROWS + [0, 0, 1]) + lines(ROWS - [0, 0, 1]), REAL, "up to 2 times, and are averaged"),
        (lines(np.column_stack([ROWS, FLAT**2, -FLAT, FLAT**3]))[4:], without(0, 0), "other choices"),
    ],
    ids=range(8),
)
def test_what_is_left_out_or_averaged_is_told(read, content, values, notice):
    assert notice in read(text(content), values)


@pytest.mark.parametrize(
    ("cell", "is_told"),
    [("-1.5e-3 V", True), ("(5)", True), ("5%", True), ("12:30:01", False), ("q0", False)],
)
def test_a_column_that_is_nearly_numbers_is_not_dropped_in_silence(read, cell, is_told):
    notices = read(text("other," + NAMES + lines([cell, *row] for row in ROWS)))
    assert (f'column 1 is left out, since "{cell}"' in notices) == is_told


@pytest.mark.parametrize("gap", ["", "n/a", "nan", "about 1"])
def test_a_matrix_loses_only_the_column_that_has_no_x(read, gap):
    matrix = text(lines([["power", *X[:2], gap, *X[3:]], *MATRIX]))
    assert "4 values have no number" in read(matrix, np.delete(REAL, 2, 1), x=np.delete(X, 2))


def test_axes_that_were_read_back_with_noise(qfringe):
    text(lines(ROWS + np.random.default_rng(1).uniform(-1e-3, 1e-3, ROWS.shape) * [1, 1, 0]))()
    qfringe("data", PATH, "-o", "map.npz")
    found = np.load("map.npz")
    np.testing.assert_allclose([*found["x"], *found["y"]], [*X, *Y], atol=1e-3)
    np.testing.assert_array_equal(found["values"], REAL)


def test_choices(read):
    table = text("gate,power,a,b\n" + lines(np.column_stack([ROWS, IMAGINARY.ravel()])))
    assert 'the other choices are "b"' in read(table)
    assert read(table, IMAGINARY, "--value", "b") == ""
    read(table, COMPLEX, "--value", "3,4")
    read(table, REAL.T, "--x", "power", x=Y, y=X)
    read(text(lines(ROWS[np.lexsort([FLAT_Y, FLAT_X])])), REAL.T, x=Y, y=X)
    read(text(lines(ROWS[:6, ::2])), REAL[0], y=None)


@pytest.mark.parametrize(
    "header",
    [
        "gate (mV),power,signal [pA]",
        "gate\uff08mV\uff09,power,signal \uff08pA\uff09",  # as a Japanese keyboard types brackets
        "gate,power,signal\nmV,-,pA",
        "gate (mV),power,signal / pA\n-,-,-",
        '"# gate (mV)","power","signal (pA)"',
    ],
)
def test_names_and_units(qfringe, header):
    text(f"{header}\n{lines(ROWS)}")()
    listing = qfringe("data", PATH).stdout
    for words in ["x      gate (mV): 6 points from -1.5 to 3", "y      power: 4 ", "value  signal (pA): 24"]:
        assert words in listing
    assert qfringe("data", PATH, "-o", "-").stdout.startswith(f"{NAMES}-1.5,10.5,{REAL[0, 0]:g}\n-0.25,")


def test_a_unit_that_tells_names_apart_is_given_once(qfringe):
    text("a,b,S21 (dB),S21 (deg)\n" + lines(np.column_stack([ROWS, -FLAT])))()
    assert "value  S21 (deg): 24" in qfringe("data", PATH, "--value", "S21 (deg)").stdout


def test_complex_values_are_shown_along_their_principal_axis(qfringe):
    skewed = np.exp(REAL / 200)
    saved(np.savez, x=X, y=Y, z=3 - 2j - np.exp(0.7j) * skewed)()
    qfringe("data", PATH, "-o", "map.npz")
    np.testing.assert_allclose(np.load("map.npz")["values"], skewed - skewed.mean(), atol=1e-12)


def test_the_figure(qfringe):
    text("gate (mV),$p$,signal\n" + lines(ROWS))()
    qfringe("data", PATH, "-o", "map.png", "--set", "view.bare=true", "--set", "view.range=[-512,512]")
    row = pixels("map.png")[-1:, [0, -1]]
    np.testing.assert_array_equal(
        cell_centres(row, (1, 2))[0], colours("viridis")[(REAL[0, [0, -1]] // 4 + 128).astype(int)]
    )
    words = pdf_text(qfringe, "data", PATH)
    assert "gate (mV)" in words and "$p$" in words


def too_large():
    with h5py.File(PATH, "w") as file:
        file.create_dataset("signal", (100000, 100000), "f8", chunks=(100, 100))


def needs_a_plug_in():
    with h5py.File(PATH, "w") as file:
        file.update({"x": X, "y": Y})
        file.create_dataset("signal", data=REAL, compression="lzf")


def too_long():
    pathlib.Path(PATH).write_text("1 2\n")
    os.truncate(PATH, 2**30 + 1)


CUBE = np.column_stack([np.tile(ROWS[:, :2], (3, 1)), np.repeat([1, 2, 3], 24), np.sin(np.arange(72))])


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (text(""), "it is empty"),
        (text(NAMES), "no row of numbers"),
        (text(NAMES + lines([x, y, ""] for x, y, _ in ROWS)), "two axes of a map, but no values"),
        (text(lines(ROWS).replace("1.25,20.25", "1.25,2o.25")), 'line 10: "2o.25" in column 2'),
        (text(lines(ROWS, " ").replace("1.25 20.25", "1.25")), "line 10 has 2 cells"),
        (text("1\t1,234\n2\t2,345\n3\t1,111\n"), "--decimal"),
        (text("a,b,c,d\n" + lines(CUBE)), 'three loops, "a", "b" and "c"'),
        (text(NAMES + lines(np.random.default_rng(1).normal(size=(40, 3)))), 'among "gate", "power"'),
        (saved(np.savez, a=Y, b=Y + 1, c=REAL[:, :4]), 'choose x among "a", "b"'),
        (saved(np.savez, x=X, y=Y, z=REAL * np.nan), 'every number of "z" is missing'),
        (text("SQLite format 3\0"), "it is a database"),
        (needs_a_plug_in, "save it with gzip or none"),
        (too_large, "limit of 67108864"),
        (too_long, "larger than 1 GiB"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_refusals_name_the_cause(qfringe, write, words):
    write()
    assert words in qfringe("data", PATH, "-o", "map.csv", status=2).stderr
    assert not pathlib.Path("map.csv").exists()


@pytest.mark.parametrize("form", ["npz", "records", "matlab", "labber", "netcdf"])
def test_a_file_that_is_cut_short_is_refused(qfringe, form):
    FORMS[form][0]()
    os.truncate(PATH, os.path.getsize(PATH) - 60)
    assert "cut short" in qfringe("data", PATH, status=2).stderr


@pytest.mark.parametrize("kind", WAYS_TO_OTHER_FILES)
def test_a_file_opens_no_other(qfringe, kind):
    write_with_numbers_elsewhere(kind)
    for name in ["other.h5", "other.bin"]:  # opening a pipe that has no writer would never return
        os.unlink(name)
        os.mkfifo(name)
    assert "never opened" in qfringe("data", PATH, status=2, timeout=60).stderr
    qfringe("data", PATH, "--value", "signal", "-o", "-", status=2, timeout=60)


def test_a_name_like_a_url_is_only_a_name(qfringe):
    FORMS["netcdf"][0]()
    url = f"file://{pathlib.Path(PATH).resolve()}"
    assert "No such file" in qfringe("data", url, status=2).stderr
    os.renames(PATH, url)
    assert "6 points from -1.5 to 3" in qfringe("data", url).stdout


@pytest.mark.parametrize(("form", "loaded"), [("csv", []), ("labber", ["libhdf5"])])
def test_libraries_are_loaded_only_when_needed(qfringe, form, loaded):
    FORMS[form][0]()
    qfringe("data", PATH, env={"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": "loader"})
    log = "".join(path.read_text() for path in pathlib.Path().glob("loader.*"))
    assert "libglib" in log
    assert [name for name in ["libhdf5", "libnetcdf", "libmatio"] if name in log] == loaded


def test_matrix_points_to_data_for_a_sweep(qfringe):
    pathlib.Path("sweep.csv").write_text(lines(ROWS))
    pathlib.Path("plain.csv").write_text(lines(REAL.T))
    assert "qfringe data" in qfringe("matrix", "transpose", "sweep.csv").stderr
    assert "qfringe data" not in qfringe("matrix", "transpose", "plain.csv").stderr
