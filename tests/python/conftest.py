"""The tests of the Python package, as pip has installed it. QFRINGE names the program to compare with."""

import os
import pathlib
import subprocess
import sys
import textwrap

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("QFRINGE", str(ROOT / "build" / "qfringe"))
SMALL = {"sweep.x.points": 24, "sweep.y.points": 10}
os.environ["MPLBACKEND"] = "agg"


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::UserWarning")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def program():
    def run(*arguments, status=0):
        done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done.stderr
        return done

    return run


def python(code, **environment):
    """Runs the code in an interpreter of its own."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 0, done.stderr
    return done
