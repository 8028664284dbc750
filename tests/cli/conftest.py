"""Fixtures for the tests that use the program as a user would. QFRINGE names the program."""

import json
import os
import pathlib
import subprocess

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("QFRINGE", str(ROOT / "build" / "qfringe"))
SKIPPED_BY_CTEST = 77


def pytest_sessionfinish(session, exitstatus):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if exitstatus == 0 and not reporter.stats.get("passed"):
        session.exitstatus = SKIPPED_BY_CTEST


@pytest.fixture
def qfringe(tmp_path):
    """Runs the program in a scratch folder, with `scene` on standard input, and checks its exit status."""

    def run(*arguments, scene=None, status=0, launcher=(), env=None, timeout=300):
        done = subprocess.run(
            [*launcher, PROGRAM, *map(str, arguments)],
            input="" if scene is None else json.dumps(scene),
            cwd=tmp_path,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
        assert done.returncode in (status if isinstance(status, tuple) else (status,)), done.stderr
        return done

    return run


@pytest.fixture
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def gpu():
    """Skips the test where there is no GPU."""
    probe = subprocess.run([PROGRAM, "run", "-", "--device", "gpu"], input=b"{}", capture_output=True)
    if probe.returncode != 0 and b"no GPU" in probe.stderr:
        pytest.skip("no GPU")
    assert probe.returncode == 0, probe.stderr
    return "gpu"


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    """Runs the test once for each value of --device."""
    return request.getfixturevalue("gpu") if request.param == "gpu" else "cpu"
