"""scripts/peers/compare.py, as far as it goes without the other solvers."""

import os
import subprocess
import sys

from conftest import PROGRAM, ROOT


def compare(*arguments, status=0, env=None):
    command = [sys.executable, ROOT / "scripts/peers/compare.py", "--quick", "--qfringe", PROGRAM, *arguments]
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", **(env or {})}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def test_reads_the_bench():
    assert "| classic: speed of the widest lanes over scalar ones |" in compare("one-core").stdout


def test_a_missing_peer_is_named(tmp_path):
    (tmp_path / "qutip.py").write_text("raise ModuleNotFoundError(name='qutip')")
    assert "qutip is not installed" in compare("qutip", env={"PYTHONPATH": str(tmp_path)}).stdout


def test_a_failed_part_fails_the_run():
    assert "one-core: failed" in compare("one-core", "--qfringe", "false", status=1).stdout


def test_an_unknown_part_is_refused():
    assert "no part 'qutp'" in compare("qutp", status=2).stderr
