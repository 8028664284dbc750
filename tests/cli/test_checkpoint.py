"""Nothing is lost when a run is stopped."""

import random
import re
import signal
import time

import pytest
from launching import Background, bits, fringes, mpirun

SAVING = ("--device", "cpu", "--checkpoint", "state", "-o", "out.npz")
JUMPS = fringes(40, 30, 12000)
SMALL = fringes(12, 5, 300)


def unbroken(qfringe, tmp_path, scene):
    qfringe("run", "-", "--device", "cpu", "-o", "unbroken.npz", scene=scene)
    return bits(tmp_path / "unbroken.npz")


def stamp(path):
    return path.stat().st_mtime_ns if path.exists() else None


@pytest.mark.parametrize("scene", [JUMPS, fringes(2, 1, 8000000), fringes(300, 200, frames=40)])
def test_a_run_killed_at_random_moments_ends_with_the_same_bits(qfringe, tmp_path, scene):
    want, state = unbroken(qfringe, tmp_path, scene), tmp_path / "state"
    chance = random.Random(1)
    for threads in (1, 2, 1):
        before = stamp(state)
        with Background(tmp_path, scene, *SAVING, "--threads", threads) as run:
            run.wait_until(run.is_computing)
            time.sleep(chance.uniform(0, 0.08))
            run.process.send_signal(signal.SIGUSR1)
            run.wait_until(lambda before=before: stamp(state) != before)
            run.process.send_signal(signal.SIGUSR1)  # so that the kill may land inside a save
            time.sleep(chance.uniform(0, 0.06))
    assert "carrying on" in qfringe("run", "scene.json", *SAVING).stderr
    assert bits(tmp_path / "out.npz") == want


def test_other_numbers_of_ranks_carry_on(qfringe, tmp_path):
    want = unbroken(qfringe, tmp_path, JUMPS)
    with Background(tmp_path, JUMPS, *SAVING, launcher=mpirun(3)) as run:
        run.wait_until(run.is_computing)
        time.sleep(0.1)
        run.process.send_signal(signal.SIGUSR1)
        assert run.wait_until((tmp_path / "state").exists)
    qfringe("run", "scene.json", *SAVING, launcher=mpirun(2))
    assert bits(tmp_path / "out.npz") == want


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_stops(tmp_path, number):
    with Background(tmp_path, fringes(2, 1, 10**9), *SAVING, "--threads", 1) as run:
        assert run.wait_until(run.is_computing)
        run.process.send_signal(signal.SIGUSR1)
        assert run.wait_until((tmp_path / "state").exists)
        (tmp_path / "state").unlink()
        run.process.send_signal(number)
        status, messages = run.finish()
    assert status == 130 and "carries on from state" in messages
    assert (tmp_path / "state").exists() and not (tmp_path / "out.npz").exists()


def test_it_is_saved_unasked(tmp_path):
    with Background(tmp_path, fringes(64, 64, 10**9), *SAVING, "--threads", 1) as run:
        assert run.wait_until((tmp_path / "state").exists)


def test_more_trajectories_add_to_a_finished_checkpoint(qfringe, tmp_path):
    qfringe("run", "-", *SAVING, scene=SMALL)
    done = qfringe("run", "-", *SAVING, "--set", "solver.trajectories=400", scene=SMALL)
    assert "75% is done" in done.stderr
    assert bits(tmp_path / "out.npz") == unbroken(qfringe, tmp_path, fringes(12, 5, 400))
    assert "400 trajectories" in qfringe("run", "-", *SAVING, scene=SMALL, status=2).stderr


def test_a_new_view_or_process_needs_no_computing(qfringe):
    qfringe("run", "-", *SAVING, scene=SMALL)
    restyled = {**SMALL, "view": {"colormap": "magma"}, "process": [{"op": "fourier"}]}
    assert "100% is done" in qfringe("run", "-", *SAVING, scene=restyled).stderr


def test_another_kind_of_device_carries_on_with_a_notice(qfringe):
    if "(baseline)" in qfringe("run", "-", *SAVING, scene=SMALL).stderr:
        pytest.skip("one instruction set")
    done = qfringe("run", "-", *SAVING, scene=SMALL, env={"QFRINGE_ISA": "baseline"})
    assert "not bit for bit" in done.stderr


def test_a_finished_checkpoint_is_only_read(qfringe, tmp_path):
    state = tmp_path / "state"
    qfringe("run", "-", *SAVING, scene=SMALL)
    before, want = (state.stat().st_ino, state.read_bytes()), bits(tmp_path / "out.npz")
    qfringe("run", "-", *SAVING, scene=SMALL, env={"QFRINGE_ISA": "baseline"})
    assert (state.stat().st_ino, state.read_bytes()) == before and bits(tmp_path / "out.npz") == want
    more = qfringe("run", "-", *SAVING, "--set", "solver.trajectories=400", scene=SMALL)
    assert "not bit for bit" not in more.stderr


def test_a_mix_of_devices_is_remembered(qfringe):
    if "(baseline)" in qfringe("run", "-", *SAVING, scene=SMALL).stderr:
        pytest.skip("one instruction set")
    for trajectories in (400, 500, 600):
        done = qfringe(
            "run", "-", *SAVING, scene=fringes(12, 5, trajectories), env={"QFRINGE_ISA": "baseline"}
        )
        assert "not bit for bit" in done.stderr
    assert done.stderr.count(", then ") == 1


def test_a_foreign_or_damaged_checkpoint_is_refused_and_kept(qfringe, tmp_path):
    state = tmp_path / "state"
    qfringe("run", "-", *SAVING, scene=SMALL)
    good = state.read_bytes()
    cases = [
        (good, ["--set", "delta=0.6"], "another scene"),
        (good, ["--set", "solver.seed=2"], "another scene"),
        (good[:-1], [], "damaged"),
        (good[:30], [], "damaged"),
        (good[:-100] + bytes([good[-100] ^ 1]) + good[-99:], [], "damaged"),
        (b"my notes", [], "not a checkpoint"),
        (b"", [], "not a checkpoint"),
    ]
    for content, edits, cause in cases:
        state.write_bytes(content)
        assert cause in qfringe("run", "-", *SAVING, *edits, scene=SMALL, status=2).stderr
        assert state.read_bytes() == content


def test_a_full_disk_leaves_the_old_checkpoint_whole(qfringe, tmp_path):
    qfringe("run", "-", *SAVING, scene=SMALL)
    good = (tmp_path / "state").read_bytes()
    small_disk = ["sh", "-c", 'ulimit -f 2; exec "$@"', "sh"]
    done = qfringe(
        "run", "-", *SAVING, "--set", "solver.trajectories=400", scene=SMALL, launcher=small_disk, status=1
    )
    assert re.search("state.*too large", done.stderr)
    assert (tmp_path / "state").read_bytes() == good
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.npz", "state"]


def test_a_gpu_carries_on_to_the_same_bits(qfringe, tmp_path, gpu):
    scene, saving = fringes(100, 100, 2000000), (*SAVING, "--device", "gpu:0")
    with Background(tmp_path, scene, *saving) as run:
        assert run.wait_until(run.is_computing)
        run.process.send_signal(signal.SIGUSR1)
        assert run.wait_until((tmp_path / "state").exists)
    qfringe("run", "scene.json", *saving)
    qfringe("run", "scene.json", "--device", "gpu:0", "-o", "unbroken.npz")
    assert bits(tmp_path / "out.npz") == bits(tmp_path / "unbroken.npz")
