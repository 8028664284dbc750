"""The commands under mpirun."""

import json
import os
import pathlib
import re
import signal
import subprocess
import time

import numpy as np
import pytest
from conftest import PROGRAM, ROOT, SKIPPED_BY_CTEST
from launching import MPI_SETTINGS, Background, bits, fringes, mpirun

SCENES = {
    "jumps": fringes(50, 30, 4000),
    "few points": fringes(2, 1, 3000000),
    "stack": {**fringes(300, 250, frames=16), "process": [{"op": "transpose"}]},
}
ROUTES = {
    "window": ({"QFRINGE_TRANSPORT": "window"}, "MPI window"),
    "messages": ({"QFRINGE_TRANSPORT": "messages"}, "MPI messages"),
    "tcp with no window": ({"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_osc": "rdma"}, "MPI messages"),
}


def remote_share(summary):
    return sum(map(float, re.findall(r"([\d.]+)%  rank [1-9]", summary)))


def test_the_launcher_of_another_mpi_is_refused(qfringe):
    mpirun(1)
    hydra = {**MPI_SETTINGS, "PMI_RANK": "1", "PMI_SIZE": "2", "OMPI_MCA_ess_singleton_isolated": "1"}
    assert "not joined by MPI" in qfringe("run", "-", scene={}, env=hydra, status=2).stderr


def test_mpirun_counts_its_own_ranks_within_a_slurm_step(qfringe):
    qfringe("run", "-", scene={}, launcher=mpirun(1, SLURM_STEP_NUM_TASKS=4))


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """The bits of each scene from one thread with no launcher."""
    path, found = tmp_path_factory.mktemp("alone") / "out.npz", {}
    for name, scene in SCENES.items():
        command = [PROGRAM, "run", "-", "--device", "cpu", "--threads", "1", "-o", path]
        subprocess.run(command, input=json.dumps(scene), text=True, check=True)
        found[name] = bits(path)
    return found


@pytest.mark.parametrize(
    "ranks, threads, route, scene",
    [
        (1, 1, "window", "jumps"),
        (1, 2, "messages", "few points"),
        (2, 1, "window", "stack"),
        (2, 2, "messages", "jumps"),
        (3, 2, "window", "few points"),
        (3, 1, "messages", "stack"),
        (5, 1, "window", "jumps"),
        (5, 2, "messages", "few points"),
        (3, 1, "tcp with no window", "stack"),
    ],
)
def test_ranks_threads_and_routes_give_the_same_bits(qfringe, tmp_path, alone, ranks, threads, route, scene):
    settings, name = ROUTES[route]
    arguments = ("run", "-", "--device", "cpu", "--threads", threads, "-o", "out.npz")
    summary = qfringe(*arguments, scene=SCENES[scene], launcher=mpirun(ranks, **settings)).stderr
    assert bits(tmp_path / "out.npz") == alone[scene]
    assert summary.count(f"by {name}") == ranks - 1
    assert ranks == 1 or remote_share(summary) > 0


@pytest.mark.parametrize("ranks, transport", [(2, "ipc"), (4, "ipc"), (2, "window")])
def test_ranks_that_share_a_gpu_give_the_same_bits(qfringe, tmp_path, gpu, ranks, transport):
    scene, arguments = fringes(200, 100, 400000), ("run", "-", "--device", "gpu:0", "-o")
    qfringe(*arguments, "one.npz", scene=scene)
    summary = qfringe(
        *arguments, "many.npz", scene=scene, launcher=mpirun(ranks, QFRINGE_TRANSPORT=transport)
    ).stderr
    assert bits(tmp_path / "one.npz") == bits(tmp_path / "many.npz")
    assert summary.count("by CUDA IPC") == (ranks - 1 if transport == "ipc" else 0)
    assert remote_share(summary) > 0


@pytest.mark.parametrize("route", ["window", "messages"])
def test_matrix_tiles_travel_to_other_ranks(qfringe, tmp_path, route):
    matrix = np.random.default_rng(1).random((1501, 1999))
    np.save(tmp_path / "in.npy", matrix)
    arguments = ("matrix", "transpose", "in.npy", "-o", "out.npy", "--device", "cpu", "--threads", 1)
    qfringe(*arguments, launcher=mpirun(3, **ROUTES[route][0]))
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), matrix.T)


def test_only_rank_0_reads_and_prints(qfringe):
    assert (
        qfringe("check", "-", scene={}, launcher=mpirun(3)).stdout == qfringe("check", "-", scene={}).stdout
    )


def test_ranks_divide_the_cores_that_they_share(qfringe):
    listing = qfringe("devices", "--device", "cpu", launcher=mpirun(2)).stdout
    each = str(max(1, len(os.sched_getaffinity(0)) // 2))
    assert re.findall(r"rank (\d).* (\d+) thread", listing) == [("0", each), ("1", each)]


def test_bad_input_ends_every_rank_with_one_message_and_its_status(qfringe):
    report_status = ["sh", "-c", '"$@"; echo "status $?"', "sh"]
    done = qfringe("run", "-", scene={"parameters": {"delta": "x"}}, launcher=mpirun(3) + report_status)
    assert done.stdout == "status 2\n" * 3
    assert done.stderr.count("qfringe:") == 1


def test_a_failure_on_another_rank_ends_all_with_one_message(qfringe):
    if b"__asan_init" in pathlib.Path(PROGRAM).read_bytes():
        pytest.skip("the sanitizer needs more address space than the limit")
    starve_rank_2 = ["sh", "-c", '[ $OMPI_COMM_WORLD_RANK != 2 ] || ulimit -v 1000000; exec "$@"', "sh"]
    arguments = ("run", "-", "--device", "cpu", "--threads", 600)
    done = qfringe(*arguments, scene={}, launcher=mpirun(3) + starve_rank_2, status=1, timeout=120)
    assert done.stderr.count("qfringe:") == 1
    assert re.search("rank 2 on .*: cannot start 600 threads", done.stderr)


def test_stopping_the_launcher_saves_the_checkpoint(tmp_path):
    patient = mpirun(2, OMPI_MCA_odls_base_sigkill_timeout=2)
    with Background(
        tmp_path, fringes(64, 64, 10**9), "--device", "cpu", "--checkpoint", "state", launcher=patient
    ) as run:
        assert run.wait_until(run.is_computing)
        run.process.send_signal(signal.SIGUSR1)
        assert run.wait_until((tmp_path / "state").exists)
        (tmp_path / "state").unlink()
        run.process.send_signal(signal.SIGINT)
        assert run.finish()[0] != 0
    assert (tmp_path / "state").exists()


def test_idle_ranks_do_not_spin(tmp_path):
    def seconds_used(run):
        return sum(int(fields[11]) + int(fields[12]) for fields in run.members().values()) / os.sysconf(
            "SC_CLK_TCK"
        )

    os.mkfifo(tmp_path / "pipe.csv")  # rank 0 waits for a reader
    with Background(tmp_path, {}, "--device", "cpu", "-o", "pipe.csv", launcher=mpirun(3)) as run:
        assert "point" in run.process.stderr.readline()
        before = seconds_used(run)
        time.sleep(1.5)
        assert seconds_used(run) - before < 0.4
        assert (tmp_path / "pipe.csv").read_text().startswith("value")
        assert run.finish()[0] == 0


def test_a_job_runs_across_two_hosts_over_tcp(tmp_path, alone):
    mpirun(1)  # for its skip
    launcher = [ROOT / "tests" / "cli" / "two-hosts", "-n", "4"]
    with Background(
        tmp_path, SCENES["jumps"], "--device", "cpu", "--threads", 1, "-o", "out.npz", launcher=launcher
    ) as run:
        status, summary = run.finish()
    if status == SKIPPED_BY_CTEST:
        pytest.skip("no network namespaces")
    assert status == 0, summary
    assert bits(tmp_path / "out.npz") == alone["jumps"]
    assert sum(map(float, re.findall(r"([\d.]+)%  rank \d on right", summary))) > 0


@pytest.mark.parametrize("route", ["window", "messages"])
def test_the_benchmark_checks_transfers_between_all_pairs_and_round_a_ring(qfringe, route):
    settings, name = ROUTES[route]
    arguments = ("bench", "transfers", "--quick", "--json", "--device", "cpu")
    tables = json.loads(qfringe(*arguments, launcher=mpirun(3, **settings)).stdout)
    rows = tables["Transfers between ranks"]
    pairs = [f"{a} to {b}" for a in range(3) for b in range(3) if a != b] + ["ring"]
    assert [(row["ranks"], row["KiB"]) for row in rows] == [
        (pair, size) for pair in pairs for size in (32, 8192)
    ]
    assert all(row["route"] == name and row["put GB/s"] > 0 and row["get GB/s"] > 0 for row in rows)
    assert tables["Tiles that rank 0 serves"][0]["remote workers"] == 2
