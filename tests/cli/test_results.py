"""Result files: their layout, reading them back, and writing them whole or not at all."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from conftest import PROGRAM, ROOT
from results import axis, save_result, view

JUMPS = {
    "title": "Привет",
    "units": "GHz",
    "parameters": {"relaxation": 0.5, "periods": 2},
    "sweep": {"x": axis("epsilon", -1, 1, 4), "y": axis("amplitude", 0, 1, 3), "z": axis("phase", 0, 1, 2)},
    "solver": {"method": "jumps", "trajectories": 16},
}
NOISE = np.random.default_rng(1).random((64, 64))

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def test_the_three_data_formats_hold_the_same_numbers(qfringe, tmp_path):
    qfringe("run", "-", "-o=a.npz", "-o=a.csv", "-o=a.TXT", scene=JUMPS)
    stored = np.load("a.npz", allow_pickle=False)
    assert sorted(stored.files) == ["info", "scene", "stderr", "values", "x", "y", "z"]
    assert stored["values"].shape == (2, 3, 4) and stored["values"].dtype == np.float64
    assert json.loads(str(stored["scene"]))["title"] == "Привет"
    info = json.loads(str(stored["info"]))
    assert info["format"] == 1 and info["devices"] and info["error_estimate"] >= 0
    assert info["axes"]["x"] == {"name": "epsilon", "unit": "GHz", "scale": "linear"}

    z, y, x = np.meshgrid(stored["z"], stored["y"], stored["x"], indexing="ij")
    columns = np.stack([x, y, z, stored["values"], stored["stderr"]], axis=-1).reshape(-1, 5)
    assert (tmp_path / "a.csv").read_text().startswith("epsilon,amplitude,phase,value,stderr\n")
    np.testing.assert_array_equal(np.loadtxt("a.csv", delimiter=",", skiprows=1), columns)
    np.testing.assert_array_equal(np.loadtxt("a.TXT"), columns[:, [0, 1, 3]])
    assert (tmp_path / "a.TXT").read_text().count("\n\n\n") == len(stored["z"]) - 1


def test_one_number_has_no_axes(qfringe):
    qfringe("run", "-", "-o", "a.npz", scene={})
    value = np.load("a.npz")["values"]
    assert value.shape == ()
    header, row = qfringe("render", "a.npz", "-o", "-").stdout.splitlines()
    assert (header, float(row)) == ("value", value)


def test_gnuplot_reads_a_map_as_a_grid(qfringe, tmp_path):
    save_result("a.npz", [[0.1, 0.2, 0.3], [1e-7, -5, 6]])
    qfringe("render", "a.npz", "-o", "a.txt")
    assert (tmp_path / "a.txt").read_text() == "-2 0 0.1\n0 0 0.2\n2 0 0.3\n\n-2 4 1e-07\n0 4 -5\n2 4 6\n\n"
    if not shutil.which("gnuplot"):
        pytest.skip("no gnuplot")
    table = subprocess.check_output(["gnuplot", "-e", "set table; splot 'a.txt' with lines"], text=True)
    assert "IsoCurve 1, 3 points" in table and "IsoCurve 2" not in table


def test_render_processes_the_raw_values_again(qfringe):
    qfringe("run", "-", "-o", "a.npz", scene=JUMPS)
    qfringe("render", "a.npz", "-o", "b.npz", '--set=process=[{"op": "transpose"}]')
    qfringe("render", "b.npz", "-o", "c.npz", '--set=process=[{"op": "cut", "y": 1}]')
    qfringe("render", "c.npz", "-o", "d.npz", "--set=process=null")
    first, transposed, cut, last = (np.load(f"{name}.npz") for name in "abcd")
    assert "stderr" not in transposed and "y" not in cut and "raw" not in last
    np.testing.assert_array_equal(transposed["values"], first["values"].swapaxes(1, 2))
    np.testing.assert_array_equal(transposed["x"], first["y"])
    np.testing.assert_array_equal(cut["values"], first["values"][:, 2])
    for key, raw_key in (("values", "raw"), ("stderr", "raw_stderr"), ("x", "raw_x")):
        np.testing.assert_array_equal(cut[raw_key], first[key])
        np.testing.assert_array_equal(last[key], first[key])


def test_render_refuses_to_compute(qfringe):
    save_result("a.npz", NOISE)
    qfringe("render", "a.npz", "-o", "a.svg", "--set=title=New")
    for arguments in (["a.npz", "--set=delta=3"], ["a.npz", "--set=sweep.x.to=5"], ["a.svg"], ["fringes"]):
        assert "qfringe run" in qfringe("render", *arguments, "-o", "b.png", status=2).stderr


def test_a_file_of_format_1_opens(qfringe):
    """tests/data/format-1.npz must never be written again."""
    path = ROOT / "tests" / "data" / "format-1.npz"
    qfringe("render", path, "-o=a.csv", "-o=a.png", *view(panels=["map", "stderr"], width=400))
    rows = np.loadtxt("a.csv", delimiter=",", skiprows=1)
    np.testing.assert_array_equal(rows[:, -1], np.load(path)["values"].ravel())
    assert json.loads(qfringe("check", path).stdout)["title"] == "A result of format 1"


def test_a_result_that_numpy_saved_again_opens(qfringe):
    save_result("a.npz", NOISE, info={"format": 1, "new": []})
    arrays = {**np.load("a.npz"), "values": np.asfortranarray(NOISE.astype(">f8")), "extra": [None]}
    np.savez_compressed("b.npz", **arrays)
    qfringe("render", "b.npz", "-o", "c.npz")
    np.testing.assert_array_equal(np.load("c.npz")["values"], NOISE)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"info": '{"format": 2}'}, "upgrade"),
        ({"info": "[1"}, "no format"),
        ({"scene": 5}, "text"),
        ({"scene": '{"sweep": 3}'}, "sweep"),
        ({"values": NOISE[1:]}, "(63, 64), but should be float64 of shape (64, 64)"),
        ({"values": NOISE.astype(object)}, "pickled"),
        ({"x": np.arange(64.0)}, "not the axis"),
    ],
)
def test_a_wrong_array_is_named(qfringe, change, cause):
    save_result("a.npz", NOISE)
    np.savez("b.npz", **{**np.load("a.npz"), **change})
    message = qfringe("render", "b.npz", "-o", "b.png", status=2).stderr
    assert "b.npz" in message and cause in message


def test_damaged_and_foreign_files_are_explained(qfringe, tmp_path):
    save_result("a.npz", NOISE)
    qfringe("render", "a.npz", "-o", "a.png", *view(width=100))
    result, figure = (tmp_path / "a.npz").read_bytes(), (tmp_path / "a.png").read_bytes()
    (tmp_path / "short.npz").write_bytes(result[:5000])
    (tmp_path / "flipped.npz").write_bytes(result[:5000] + bytes([result[5000] ^ 1]) + result[5001:])
    (tmp_path / "short.png").write_bytes(figure[: figure.index(b"qfringe-scene-1:") + 56])
    (tmp_path / "foreign.png").write_bytes(figure.replace(b"qfringe", b"another"))
    np.savez("foreign.npz", values=NOISE)
    for command, name, cause in [
        ("render", "short.npz", "cut short"),
        ("render", "flipped.npz", "damaged"),
        ("render", "foreign.npz", "not a qfringe result"),
        ("render", "absent.npz", "No such file"),
        ("run", "short.png", "cut short"),
        ("run", "foreign.png", "holds no scene"),
    ]:
        message = qfringe(command, name, "-o", "out.csv", status=2).stderr
        assert name in message and cause in message


@pytest.mark.parametrize("ending", ["npz", "csv", "png", "svg", "pdf", "mp4", "gif"])
def test_a_full_disk_leaves_the_old_file(qfringe, tmp_path, ending):
    save_result("a.npz", [NOISE, NOISE.T])
    old = tmp_path / f"old.{ending}"
    old.write_text("old")
    limited = ("sh", "-c", 'ulimit -f 8; exec "$@"', "sh")
    message = qfringe("render", "a.npz", "-o", old.name, *view(width=400), launcher=limited, status=1).stderr
    assert old.name in message or "needs ffmpeg" in message
    assert old.read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_links_are_followed_and_permissions_kept(qfringe, tmp_path):
    save_result("a.npz", [1.0, 2.0])
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "link.csv").symlink_to("real.csv")
    real = tmp_path / "data" / "real.csv"
    qfringe("render", "a.npz", "-o", "data/link.csv")
    real.chmod(0o640)
    qfringe("render", "a.npz", "-o", "data/link.csv")
    assert real.read_text() == "epsilon,value\n-2,1\n2,2\n" and real.stat().st_mode & 0o777 == 0o640
    assert (tmp_path / "data" / "link.csv").is_symlink()


def test_a_pipe_gets_the_whole_file(qfringe, tmp_path):
    save_result("a.npz", NOISE)
    os.mkfifo("pipe.npz")
    with subprocess.Popen(["cp", "pipe.npz", "b.npz"]):
        qfringe("render", "a.npz", "-o", "pipe.npz")
    assert zipfile.ZipFile("b.npz").testzip() is None and (tmp_path / "pipe.npz").is_fifo()
    np.testing.assert_array_equal(np.load("b.npz")["values"], NOISE)


def peak_megabytes(*arguments):
    """From a small parent, since a child starts with its parent's peak."""
    measure = (
        "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2][2])"
    )
    environment = {**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=1"}
    return (
        int(subprocess.check_output([sys.executable, "-c", measure, PROGRAM, *arguments], env=environment))
        / 1024
    )


def test_memory_does_not_grow_with_the_number_of_frames():
    peaks = []
    for frames in (10, 50):
        save_result("a.npz", np.broadcast_to(np.eye(512), (frames, 512, 512)))
        peaks.append(peak_megabytes("render", "a.npz", "-o=f%d.png", f"-o={frames}.npz", *view(width=200)))
    np.testing.assert_array_equal(np.load("50.npz")["values"], np.load("a.npz")["values"])
    assert peaks[1] - peaks[0] < 20  # the added frames are 80 MB


def test_the_commands_share_their_options(qfringe):
    shared = ["--device", "cpu", "--threads", 1, "--quiet"]
    save_result("a.npz", np.eye(2))
    for command in ["check"], ["run"], ["trace"], ["render"], ["matrix", "transpose"]:
        output = [] if command == ["check"] else ["-o", "/dev/null"]
        qfringe(*command, *shared, "a.npz", *output)
    assert "--device" in qfringe("render", "a.npz", "-o", "-", "--device", "tpu", status=2).stderr


@pytest.mark.parametrize("ending", ["npz", "png", "svg", "pdf"])
def test_text_that_looks_like_a_stamp_does_not_hide_the_scene(qfringe, ending):
    decoy = "qfringe-scene-1:e30= "
    scene = {"title": decoy, "notes": decoy, "view": {"value_label": decoy, "width": 200}}
    qfringe("run", "-", "-o", f"a.{ending}", scene=scene)
    assert json.loads(qfringe("check", f"a.{ending}").stdout)["title"] == decoy
