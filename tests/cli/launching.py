"""Scenes and helpers for the tests of `run`, checkpoints and ranks."""

import functools
import json
import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from conftest import PROGRAM
from results import axis

# Ranks talk through shared memory and the loopback interface only.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "LSAN_OPTIONS": "detect_leaks=0",  # Open MPI leaks
    "HWLOC_COMPONENTS": "-gl",  # or a rank probes every X display, and exits if another test closes one
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def fringes(columns, rows, trajectories=None, frames=None):
    sweep = {"x": axis("epsilon", -4, 4, columns), "y": axis("amplitude", 0, 4, rows)}
    if frames:
        sweep["z"] = axis("delta", 0.2, 1, frames)
    return {
        "parameters": {"delta": 0.5, "relaxation": 0.01, "dephasing": 0.09},
        "sweep": sweep,
        "solver": {"method": "jumps", "trajectories": trajectories} if trajectories else {},
    }


def bits(path):
    with np.load(path) as result:
        return {key: result[key].tobytes() for key in ("values", "stderr", "raw") if key in result}


def launcher_words(ranks, settings):
    assignments = [f"{name}={value}" for name, value in {**MPI_SETTINGS, **settings}.items()]
    return ["env", *assignments, "mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]


@functools.cache
def has_mpi():
    if not shutil.which("mpirun"):
        return False
    probe = subprocess.run([*launcher_words(2, {}), PROGRAM, "--version"], capture_output=True, text=True)
    return "no MPI" not in probe.stderr


def mpirun(ranks, **settings):
    """The words that start `ranks` ranks. Skips the test where there is no MPI."""
    if not has_mpi():
        pytest.skip("no MPI")
    return launcher_words(ranks, settings)


class Background:
    """A run in a session of its own, which never outlives its `with` block."""

    def __init__(self, folder, scene, *arguments, launcher=()):
        (folder / "scene.json").write_text(json.dumps(scene))
        self.process = subprocess.Popen(
            [*launcher, PROGRAM, "run", "scene.json", *map(str, arguments)],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for pid in self.members():
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                continue
        self.process.communicate()

    def members(self):
        """The processes of the session, each with the fields of its /proc/PID/stat after the name."""
        found = {}
        for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
            try:
                with open(f"/proc/{pid}/stat") as file:
                    fields = file.read().rpartition(")")[2].split()
            except OSError:
                continue
            if int(fields[3]) == self.process.pid:
                found[pid] = fields
        return found

    def wait_until(self, condition):
        """False where the run ended first."""
        deadline = time.monotonic() + 120
        while not condition():
            if self.process.poll() is not None:
                return False
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return True

    def is_computing(self):
        """A run catches signals before it starts its runner's threads."""
        return any(int(fields[17]) > 8 for fields in self.members().values())

    def finish(self):
        messages = self.process.communicate(timeout=120)[1]
        return self.process.returncode, messages
