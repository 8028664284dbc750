"""`qfringe run` and `qfringe devices` in one process."""

import io
import json
import os
import pty
import signal
import subprocess

import numpy as np
import pytest
from conftest import PROGRAM
from launching import Background, bits, fringes
from results import axis

ENDLESS = fringes(64, 64, trajectories=10**9)


def test_rabi_oscillation_goes_to_standard_output_as_csv(qfringe, device):
    done = qfringe("run", "-", "--device", device, scene={"sweep": {"x": axis("time", 0, 7, 29)}})
    table = np.genfromtxt(io.StringIO(done.stdout), delimiter=",", names=True)
    assert table.dtype.names == ("time", "value")
    np.testing.assert_allclose(table["value"], np.sin(table["time"] / 2) ** 2, atol=1e-3)
    assert "29 points in" in done.stderr and "100.0%" in done.stderr


def test_jumps_agree_with_the_master_equation_within_their_errors(qfringe, tmp_path, device):
    qfringe("run", "-", "--device", device, "-o", "master.npz", scene=fringes(24, 10))
    done = qfringe("run", "-", "--device", device, "-o", "jumps.npz", "-q", scene=fringes(24, 10, 2000))
    assert done.stdout == done.stderr == ""
    master, jumps = np.load(tmp_path / "master.npz"), np.load(tmp_path / "jumps.npz")
    deviations = (jumps["values"] - master["values"]) / jumps["stderr"]
    assert 0.8 < np.sqrt(np.mean(deviations**2)) < 1.25
    assert json.loads(str(jumps["info"]))["devices"]


def test_each_frame_of_a_long_stack_is_processed(qfringe, tmp_path, device):
    scene = {**fringes(3, 2, frames=5000), "process": [{"op": "transpose"}]}
    qfringe("run", "-", "--device", device, "-o", "stack.npz", scene=scene)
    result = np.load(tmp_path / "stack.npz")
    np.testing.assert_array_equal(result["values"], result["raw"].transpose(0, 2, 1))
    assert len(np.unique(result["raw"][:, 1, 1])) > 4000


def test_two_workers_on_one_gpu_give_the_same_bits(qfringe, tmp_path, gpu):
    scene = fringes(200, 100, 100000)
    qfringe("run", "-", "--device", "gpu:0", "-o", "one.npz", scene=scene)
    qfringe("run", "-", "--device", "gpu:0,0", "-o", "two.npz", scene=scene)
    assert bits(tmp_path / "one.npz") == bits(tmp_path / "two.npz")


def test_a_tolerance_that_is_not_met_still_writes_the_file(qfringe, tmp_path):
    scene = {"parameters": {"amplitude": 2, "periods": 1e6}, "solver": {"precision": "single"}}
    done = qfringe("run", "-", "--device", "cpu", "-o", "out.npz", scene=scene, status=3)
    assert "tolerance" in done.stderr and "solver.precision" in done.stderr
    assert np.isfinite(np.load(tmp_path / "out.npz")["values"]).all()


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["-o", "missing/out.npz"], "missing"),
        (["-o", "/proc/out.npz"], "cannot write"),  # though its permissions allow it for root
        (["--checkpoint", "/proc/state"], "cannot write"),
        (["-o", "out.doc"], "out.doc"),
        (["--checkpoint", "missing/state"], "missing"),
        (["--checkpoint", "./a.npz", "-o", "a.npz"], "both"),
        (["--checkpoint", "."], "not a file"),
        (["--device", "tpu"], "auto, cpu, gpu"),
        (["--device", "gpu:"], "gpu:0,2"),
        (["--device", "gpu:0,x"], "gpu:0,2"),
        (["--threads", "0"], "--threads"),
    ],
)
def test_bad_arguments_are_found_before_computing(qfringe, tmp_path, arguments, cause):
    assert cause in qfringe("run", "-", *arguments, scene=ENDLESS, status=2, timeout=60).stderr
    assert not list(tmp_path.iterdir())


def test_files_that_fail_do_not_cost_the_others(qfringe, tmp_path):
    for name in ("a.csv", "c.csv"):
        (tmp_path / name).symlink_to("/dev/full")
    done = qfringe(
        "run", "-", "-q", "-o=a.csv", "-o=b.npz", "-o=c.csv", scene={"parameters": {"time": 1}}, status=1
    )
    assert done.stderr == "".join(f"qfringe: cannot write {x}.csv: No space left on device\n" for x in "ac")
    assert np.load(tmp_path / "b.npz")["values"] == pytest.approx(np.sin(0.5) ** 2, abs=1e-3)


def test_with_no_gpu_auto_falls_back_and_gpu_fails(qfringe):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    assert "no GPU can be used" in qfringe("run", "-", scene={}, env=hidden).stderr
    assert "no GPU" in qfringe("run", "-", "--device", "gpu", scene={}, env=hidden, status=1).stderr
    listing = qfringe("devices", "--threads", 3, env=hidden).stdout
    assert listing.startswith("cpu") and "3 threads" in listing and "no GPU can be used" in listing


def test_an_interrupt_leaves_the_old_file(tmp_path):
    (tmp_path / "out.npz").write_text("old")
    with Background(tmp_path, ENDLESS, "--device", "cpu", "-o", "out.npz") as run:
        assert run.wait_until(run.is_computing)
        run.process.send_signal(signal.SIGINT)
        assert run.finish()[0] == 130
    assert (tmp_path / "out.npz").read_text() == "old"


def test_a_terminal_gets_a_bar_with_the_time_left(tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps(ENDLESS))
    reader, terminal = pty.openpty()
    process = subprocess.Popen(
        [PROGRAM, "run", "scene.json", "--device", "cpu"], cwd=tmp_path, stderr=terminal
    )
    os.close(terminal)
    shown = b""
    try:
        while b" left" not in shown:
            shown += os.read(reader, 1000)
    finally:
        process.kill()
        process.wait()
        os.close(reader)
    assert shown.startswith(b"\r[-----")


def test_help_takes_a_commands_name(qfringe):
    assert qfringe("help", "run").stdout == qfringe("run", "--help").stdout != qfringe("help").stdout


def test_options_may_come_before_the_command(qfringe):
    scene = {"parameters": {"time": 1}}
    usual = qfringe("run", "-", "-q", "--set", "delta=2", scene=scene).stdout
    assert qfringe("-q", "--set", "delta=2", "run", "-", scene=scene).stdout == usual


PLAIN_SRUN = {"SLURM_NTASKS": "4", "SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}


@pytest.mark.parametrize("task", ["0", "3"])
def test_tasks_of_a_plain_srun_are_refused(qfringe, tmp_path, task):
    environment = PLAIN_SRUN | {"SLURM_PROCID": task}
    done = qfringe("run", "-", "-o", "out.csv", scene={}, env=environment, status=2)
    assert "4 tasks" in done.stderr and "--mpi=pmix" in done.stderr
    assert not (tmp_path / "out.csv").exists()
    qfringe("devices", env=environment)


@pytest.mark.parametrize(
    "environment",
    [
        {"SLURM_NTASKS": "4", "SLURM_PROCID": "0"},
        PLAIN_SRUN | {"SLURM_STEP_NUM_TASKS": "1"},
        PLAIN_SRUN | {"SLURM_PTY_PORT": "1"},
    ],
    ids=["batch script", "step of one task", "interactive shell"],
)
def test_one_process_in_a_slurm_job_runs(qfringe, environment):
    assert qfringe("run", "-", scene={}, env=environment).stdout.startswith("value")
