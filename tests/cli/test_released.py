"""What version 0.1.0 accepted, printed and stored still holds.

Version 0.1.0 (commit 9888863) wrote the results, figures and checkpoints in tests/data/0.1.0/, on x86-64 with
`--device cpu --threads 1`. Those files must never be written again.

| file | made by |
|---|---|
| NAME.npz, NAME.csv | `run SCENE -o NAME.npz -o NAME.csv`, with the scene that the result holds |
| trace.npz, trace.csv | `trace SCENE --samples 9`, likewise |
| map.png, .svg, .pdf, .txt | `render map.npz` |
| NAME.finished | `run NAME.json --checkpoint NAME.finished` |
| NAME.unfinished | the same, stopped by SIGINT part of the way through |
| NAME-accurate.npz | `run NAME.json --set solver.method=master --set solver.tolerance=1e-6` |
"""

import json
import re
import shutil
import struct

import numpy as np
import pytest
from conftest import ROOT
from results import table

DATA = ROOT / "tests" / "data" / "0.1.0"
TOLERANCE = 1e-3  # of every stored scene
RESULTS = ["map", "stack", "jumps", "processed", "model", "trace"]
CHECKPOINTS = ["qubit-master", "qubit-jumps", "model-master", "model-jumps"]

DEVICE = "--device --threads"
OPTIONS = {
    "view": f"--set {DEVICE} --present --theme --size --screenshot --log",
    "run": f"-o --output --set {DEVICE} -q --quiet --checkpoint",
    "trace": f"-o --output --set {DEVICE} -q --quiet --samples --jumps",
    "render": f"-o --output --set {DEVICE} -q --quiet",
    "check": f"--set {DEVICE} -q --quiet --schema",
    "matrix": f"-o --output {DEVICE} -q --quiet --by --above --array --decimal --labels --plain",
    "scenes": "",
    "devices": DEVICE,
    "bench": f"{DEVICE} --json --quick solvers variants matrix transfers window memory",
}
GALLERY = """01-fringes 02-rabi-chevron 03-single-passage 04-double-passage 05-dephasing 06-slow-driving
07-frozen-tunnelling 08-latching 09-two-tones 10-flux-qubit 11-lemons 12-movie 13-diamonds 14-two-qubits"""

MAP_COLUMNS = "epsilon,amplitude,value\n"
TRACE_COLUMNS = "time,p0,p1,sx,sy,sz,upper,epsilon,delta\n"
FEW = "--set sweep.x.points=2 --set sweep.y.points=2 --set solver.method=master"
# A command line, its exit status, and how its standard output begins.
COMMANDS = [
    ("--version", 0, "qfringe "),
    ("devices --device cpu --threads 1", 0, "cpu "),
    ("run - --device=cpu --threads=1 -q", 0, "value\n"),
    ("run - --set solver.method=jumps --device auto --quiet -o -", 0, "value,stderr\n"),
    ("run --device all --output /dev/stdout -- map.npz", 0, MAP_COLUMNS),
    (f"run 01-fringes {FEW}", 0, MAP_COLUMNS),
    (f"run fringes {FEW}", 0, MAP_COLUMNS),
    (f"run 1 {FEW}", 0, MAP_COLUMNS),
    ("trace - --samples 2", 0, TRACE_COLUMNS),
    ("trace model.npz --set epsilon=1 --set amplitude=2 --samples 2", 0, "time,p0,p1,p2,p3,value\n"),
    ("trace trace.npz --set solver.method=jumps -o t.npz --jumps -", 0, "trajectory,time,channel\n"),
    ("render map.npz jumps.npz --set view.columns=1 -o a.png -o a.svg -o a.pdf", 0, ""),
    ("render stack.npz --set view.width=160 --set view.height=120 -o a.mp4 -o a.gif", 0, ""),
    ("check map.npz --set delta=0.3", 0, "{"),
    ("check --schema", 0, "{"),
    ("matrix transpose map.npz", 0, "amplitude,epsilon,value\n"),
    ("matrix fourier map.npz", 0, "k_epsilon,k_amplitude,value\n"),
    ("matrix transpose a.csv", 0, "1,3\n2,4\n"),
    ("matrix multiply a.csv a.csv", 0, "1,4\n9,16\n"),
    ("matrix add a.csv a.csv --decimal point", 0, "2,4\n6,8\n"),
    ("matrix subtract a.csv a.csv", 0, "0,0\n0,0\n"),
    ("matrix scale a.csv --by 2 --labels", 0, "8\n"),
    ("matrix threshold a.csv --above 2", 0, "0,0\n1,1\n"),
    ("matrix or mask.npy mask.npy", 0, "0,1\n"),
    ("matrix scale jumps.npz --array stderr --plain --by 0", 0, "0,0,0,0\n"),
    ("matrix shift a.csv --by 1 -o shifted", 0, ""),
    ("run no-such-scene", 2, ""),
    ("run - --no-such-option", 2, ""),
    ("run - --set frequency=0", 2, ""),
    ("run - --set solver.precision=single --set solver.tolerance=1e-9", 3, "value\n"),
]


@pytest.fixture(autouse=True)
def stored_files(tmp_path):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)


def assert_holds(new, old):
    """Later versions may add keys, and may neither drop nor change one."""
    if isinstance(old, dict):
        for key in old:
            assert_holds(new[key], old[key])
    else:
        assert new == old


def text_in(result, key):
    return json.loads(str(result[key]))


@pytest.mark.parametrize("command", OPTIONS)
def test_each_command_keeps_its_options(qfringe, command):
    for asking in (("help", command), (command, "--help"), (command, "-h")):
        assert set(OPTIONS[command].split()) <= set(re.findall(r"[\w-]+", qfringe(*asking).stdout))


def test_the_gallery_keeps_its_names(qfringe):
    assert set(GALLERY.split()) <= {line.split()[0] for line in qfringe("scenes").stdout.splitlines()}


@pytest.mark.parametrize(("line", "status", "beginning"), COMMANDS, ids=[each[0] for each in COMMANDS])
def test_command_lines(qfringe, tmp_path, line, status, beginning):
    (tmp_path / "a.csv").write_text("1,2\n3,4\n")
    np.save(tmp_path / "mask.npy", np.array([[0, 1]], np.uint8))
    assert qfringe(*line.split(), scene={}, status=status).stdout.startswith(beginning)
    for name in re.findall(r"-o (\w\S*)", line):
        assert (tmp_path / name).stat().st_size > 0


def test_a_failure_while_running_gives_status_1(qfringe):
    small_disk = ["sh", "-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh"]
    qfringe("run", "map.npz", "--device", "cpu", "-o", "new.npz", launcher=small_disk, status=1)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_opens_whole(qfringe, tmp_path, name):
    qfringe("render", f"{name}.npz", "-o", "new.npz", "-o", "new.csv", "-o", "new.svg")
    assert (tmp_path / "new.csv").read_text() == (DATA / f"{name}.csv").read_text()
    old, new = np.load(DATA / f"{name}.npz"), np.load(tmp_path / "new.npz")
    for key in set(old) - {"scene", "info"}:
        np.testing.assert_array_equal(new[key], old[key], strict=True)
    assert_holds(text_in(new, "scene"), text_in(old, "scene"))
    info = {key: value for key, value in text_in(old, "info").items() if key not in ("version", "format")}
    assert_holds(text_in(new, "info"), info)


def test_text_for_gnuplot_keeps_its_form(qfringe, tmp_path):
    qfringe("render", "map.npz", "-o", "new.txt")
    assert (tmp_path / "new.txt").read_text() == (DATA / "map.txt").read_text()


def assert_same_table(text, name):
    """Each of the two may be off by the tolerance and by its sampling noise."""
    old, new = table((DATA / f"{name}.csv").read_text()), table(text)
    assert new.dtype.names == old.dtype.names and new.shape == old.shape
    noise = np.hypot(old["stderr"], new["stderr"]) if "stderr" in old.dtype.names else 0
    for column in old.dtype.names:
        assert np.all(np.abs(new[column] - old[column]) <= 2 * TOLERANCE + 5 * noise * (column == "value"))


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_computed_again(qfringe, tmp_path, name):
    command = ["trace", "--samples", 9] if name == "trace" else ["run"]
    assert_same_table(qfringe(*command, f"{name}.npz", "-o", "-", "-o", "new.npz").stdout, name)
    old, new = np.load(DATA / f"{name}.npz"), np.load(tmp_path / "new.npz")
    assert all(new[key].shape == old[key].shape for key in old)
    assert set(text_in(old, "info")) <= set(text_in(new, "info"))


@pytest.mark.parametrize("figure", ["map.png", "map.svg", "map.pdf"])
def test_a_figure_gives_its_scene(qfringe, figure):
    assert_holds(json.loads(qfringe("check", figure).stdout), text_in(np.load(DATA / "map.npz"), "scene"))
    assert_same_table(qfringe("run", figure).stdout, "map")


def finished_work(path, trajectories):
    """The share of the work that a checkpoint of one batch holds, its finished points, and their values."""
    rest, parts = path.read_bytes()[len("qfringe-checkpoint-1\n") : -16], []
    while rest:
        (size,) = struct.unpack_from("<Q", rest)
        parts.append(rest[8 : 8 + size])
        rest = rest[8 + size :]
    open_tiles, cells = parts[-2:]
    if trajectories:
        counts, sums = np.frombuffer(cells, "<i8").reshape(-1, 4).T[:2]
        values = sums / trajectories / 2**31
        return counts.mean() / trajectories, counts == trajectories, values
    values = np.frombuffer(cells, "<f8")
    finished = np.ones(values.size, bool)
    for first, count in np.frombuffer(open_tiles, "<u4").reshape(-1, 9)[:, 5:7]:
        finished[first : first + count] = False
    return finished.mean(), finished, values


def carry_on(qfringe, tmp_path, name, state, *options):
    """Holds the result against the accurate one. Returns its values and the percentage found done."""
    done = qfringe("run", f"{name}.json", "--checkpoint", f"{name}.{state}", "-o", "new.npz", *options)
    new, accurate = np.load(tmp_path / "new.npz"), np.load(DATA / f"{name}-accurate.npz")
    assert np.all(np.abs(new["values"] - accurate["values"]) <= TOLERANCE + 5 * new.get("stderr", 0))
    return new["values"].ravel(), float(re.search(r"([\d.]+)% is done", done.stderr)[1])


def trajectories_of(name):
    return json.loads((DATA / f"{name}.json").read_text()).get("solver", {}).get("trajectories")


@pytest.mark.parametrize("state", ["finished", "unfinished"])
@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_checkpoint_keeps_its_finished_work(qfringe, tmp_path, name, state, device):
    share, finished, stored = finished_work(DATA / f"{name}.{state}", trajectories_of(name))
    assert finished.any() and finished.all() == (state == "finished")
    values, percent = carry_on(qfringe, tmp_path, name, state, "--device", device)
    assert abs(percent - 100 * share) < 1
    np.testing.assert_allclose(values[finished], stored[finished], rtol=0, atol=1e-14)
    again, percent = carry_on(qfringe, tmp_path, name, state, "--device", device)
    assert percent == 100 and np.array_equal(again, values)


@pytest.mark.parametrize("name", ["qubit-jumps", "model-jumps"])
def test_more_trajectories_add_to_a_checkpoint(qfringe, tmp_path, name):
    more = f"--set=solver.trajectories={trajectories_of(name) * 5 // 4}"
    assert carry_on(qfringe, tmp_path, name, "finished", more)[1] == 80


def test_a_checkpoint_is_saved_again_in_the_new_format(qfringe, tmp_path):
    carry_on(qfringe, tmp_path, "qubit-master", "unfinished")
    assert (tmp_path / "qubit-master.unfinished").read_bytes().startswith(b"qfringe-checkpoint-2\n")


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_list_with_a_checkpoints_ends_is_another_scene(qfringe, name):
    x = json.loads(qfringe("check", f"{name}.json").stdout)["sweep"]["x"]
    edit = f"sweep.x.values={[x['from']] * (x['points'] - 1) + [x['to']]}"
    done = qfringe("run", f"{name}.json", "--set", edit, "--checkpoint", f"{name}.finished", status=2)
    assert "another scene" in done.stderr


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_checkpoint_of_another_scene_is_refused_and_kept(qfringe, tmp_path, name):
    state = f"{name}.unfinished"
    done = qfringe("run", f"{name}.json", "--set", "periods=4", "--checkpoint", state, status=2)
    assert "another scene" in done.stderr and (tmp_path / state).read_bytes() == (DATA / state).read_bytes()
