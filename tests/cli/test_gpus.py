"""Several GPUs, and GPUs that cannot be used, on the stand-in for CUDA in tests/stand_in/."""

import json
import os

import numpy as np
import pytest
from conftest import PROGRAM
from launching import fringes, mpirun

pytest_plugins = ["window_fixtures"]

STAND_IN = PROGRAM + "_stand_in"
pytestmark = pytest.mark.skipif(not os.path.exists(STAND_IN), reason="built without CUDA")

MODEL = {"hamiltonian": [{"operator": "X", "coefficient": "epsilon + amplitude*cos(theta)"}]}
REASONS = {
    "old": "too old, with compute capability 6.0",
    "unbuilt": "needs a build for sm_90",
    "poolless": "no memory pools",
    "taken": "busy or unavailable",
    "full": "out of memory",
    "crowded": "only 31 MB of its memory are free",
}


@pytest.fixture
def machine(qfringe, tmp_path):
    """Runs the program on a machine with the GPUs named."""

    def run(gpus, *arguments, rate=4e5, launcher=(), env=None, **options):
        settings = {"STAND_IN_GPUS": gpus, "STAND_IN_RATE": str(rate), "XDG_CACHE_HOME": str(tmp_path)}
        settings |= dict.fromkeys(["QFRINGE_NVRTC", "QFRINGE_CUFFT"], "libcuda.so.1")
        in_its_place = ["sh", "-c", 'shift; exec "$0" "$@"', STAND_IN]
        return qfringe(*arguments, launcher=[*launcher, *in_its_place], env=settings | (env or {}), **options)

    return run


def values(folder, key="values"):
    with np.load(folder / "map.npz") as result:
        return result[key]


def stand_in_map(columns, rows):
    return np.arange(columns) + 1e4 * np.arange(rows)[:, None]


def shares(summary):
    """Of the work, for each worker."""
    return [float(line.split("%")[0]) for line in summary.splitlines() if "%  rank" in line]


def slow_fringes(columns, rows):
    """Dear enough to be shared out."""
    scene = fringes(columns, rows)
    scene["parameters"]["frequency"] = 0.01
    return scene


@pytest.mark.parametrize("choice", ["auto", "gpu:1,0"])
@pytest.mark.parametrize(
    "more", [{}, {"model": MODEL, "parameters": {"frequency": 0.01}}], ids=["qubit", "model"]
)
def test_two_gpus_share_a_map(machine, tmp_path, choice, more):
    scene = slow_fringes(800, 600) | more
    done = machine("desktop,desktop", "run", "-", "-o", "map.npz", "--device", choice, scene=scene)
    assert min(shares(done.stderr)) > 0
    assert np.array_equal(values(tmp_path), stand_in_map(800, 600))


def test_two_gpus_share_trajectories(machine, tmp_path):
    count = 10**6
    done = machine("desktop,desktop", "run", "-", "-o", "map.npz", scene=fringes(60, 50, count), rate=3e9)
    assert min(shares(done.stderr)) > 0
    assert values(tmp_path) * 2**31 == pytest.approx((count - 1) / 2, abs=1e-6)


def test_a_transform_stays_on_the_gpu_that_holds_the_map(machine, tmp_path):
    scene = slow_fringes(800, 600) | {"process": [{"op": "fourier"}]}
    done = machine("desktop,desktop", "run", "-", "-o", "map.npz", "--device", "gpu:1,0", scene=scene)
    assert "cuFFT" not in done.stderr
    assert np.array_equal(values(tmp_path, "raw"), stand_in_map(800, 600))


@pytest.mark.parametrize("gpus", [2, 4])
def test_ranks_copy_from_each_of_their_gpus(machine, tmp_path, gpus):
    (tmp_path / "scene.json").write_text(json.dumps(slow_fringes(800, 600)))
    command = ["run", "scene.json", "-o", "map.npz"]
    done = machine(",".join(["desktop"] * gpus), *command, launcher=mpirun(2, STAND_IN_EXCLUSIVE=1))
    assert done.stderr.count("by CUDA IPC") == gpus // 2
    assert min(shares(done.stderr)) > 0
    assert np.array_equal(values(tmp_path), stand_in_map(800, 600))


@pytest.mark.parametrize("kind", REASONS)
def test_a_gpu_that_cannot_be_used_is_skipped(machine, tmp_path, kind):
    notice = f"GPU 0 (Stand-in {kind}) cannot be used: "
    done = machine(f"{kind},server", "run", "-", "-o", "map.npz", "--quiet", scene=fringes(4, 3))
    assert done.stderr.count(notice) == 1 and REASONS[kind] in done.stderr
    assert np.array_equal(values(tmp_path), stand_in_map(4, 3))
    listed = machine(f"{kind},server", "devices").stdout.splitlines()
    assert [line.split()[0] for line in listed] == ["gpu:1", "cpu", "GPU"] and notice in listed[2]


@pytest.mark.parametrize("choice", ["auto", "all"])
def test_where_none_can_be_used_the_processors_compute(machine, qfringe, choice):
    done = machine("old,full", "run", "-", "--device", choice, scene=fringes(4, 3))
    assert REASONS["old"] in done.stderr and REASONS["full"] in done.stderr
    alone = qfringe("run", "-", "--device", "cpu", scene=fringes(4, 3))
    numbers = [[line for line in each.stdout.splitlines() if line[0] != "#"] for each in (done, alone)]
    assert len(numbers[0]) > 3 and numbers[0] == numbers[1]


def test_a_missing_compiler_is_not_blamed_for_an_old_gpu(machine):
    scene = fringes(2, 2) | {"model": MODEL, "parameters": {}}
    done = machine("old", "run", "-", scene=scene, env={"QFRINGE_NVRTC": "missing.so"})
    assert REASONS["old"] in done.stderr and "NVRTC" not in done.stderr


@pytest.mark.parametrize("choice", ["gpu", "gpu:1"])
def test_a_gpu_that_was_asked_for_is_not_skipped(machine, choice):
    done = machine("server,old", "run", "-", "--device", choice, scene=fringes(4, 3), status=1)
    assert "GPU 1 (Stand-in old) cannot be used" in done.stderr


def test_a_failed_gpu_leaves_no_error_for_the_next(machine, tmp_path):
    np.save(tmp_path / "a.npy", np.ones((4, 4)))
    assert REASONS["full"] in machine("server,full", "matrix", "fourier", "a.npy", "-o", "b.npy").stderr


def test_ranks_share_the_gpus_that_can_be_used(machine):
    *workers, notice = machine(
        "old,server,full", "devices", "--device", "auto", launcher=mpirun(2)
    ).stdout.splitlines()
    assert [line.split(": ")[1].split()[0] for line in workers] == ["gpu:1", "cpu"]
    assert notice.count(REASONS["old"]) == 1 and notice.count(REASONS["full"]) == 1


@pytest.mark.parametrize(("gpus", "warned"), [("old", True), ("", False)])
def test_the_window_opens_and_warns(machine, display, tmp_path, gpus, warned):
    command = ["view", "-", "--screenshot", "window.png", "--log", "frames.log"]
    machine(gpus, *command, scene=fringes(8, 8), env={"DISPLAY": display, "SDL_VIDEODRIVER": "x11"})
    last = json.loads((tmp_path / "frames.log").read_text().splitlines()[-1])
    assert last["settled"] and ("warning" in last["targets"]) == warned
