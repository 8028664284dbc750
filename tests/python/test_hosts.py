"""The package among threads, signals, other processes and locales."""

import multiprocessing
import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import qfringe as qf
from conftest import SMALL, python

ENDLESS = {"parameters": {"relaxation": 1}, "solver": {"method": "jumps", "trajectories": 10**9}}
# One point, which no solver can share out or skip through.
ENDLESS_MODEL = {"model": qf.model([("X", "cos(t)"), "Z"], [("-", 1)]), "solver": ENDLESS["solver"]}


def test_scenes_and_results_pickle():
    result, motion = qf.run("fringes", set=SMALL), qf.trace("latching", samples=9)
    scene, result_again, motion_again = pickle.loads(pickle.dumps((result.scene, result, motion)))
    assert scene == result_again.scene == result.scene
    assert np.array_equal(qf.run(scene).values, result_again.values)
    assert np.array_equal(motion_again["p1"], motion["p1"])


def row(scene, amplitude):
    return qf.solve(scene, epsilon=np.linspace(0, 2, 200), amplitude=amplitude, device="cpu", threads=2)


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn", "threads"])
def test_work_in_parallel_gives_the_same_bits(start):
    tasks = [(qf.Scene(name), amplitude) for name in ("latching", "two-qubits") for amplitude in (1, 2, 3)]
    wanted = [row(*task) for task in tasks]
    if start == "threads":
        with ThreadPoolExecutor(3) as pool:
            got = list(pool.map(row, *zip(*tasks, strict=True)))
    else:
        with multiprocessing.get_context(start).Pool(2) as pool:
            got = pool.starmap_async(row, tasks).get(60)
    assert np.array_equal(got, wanted)


def test_a_forked_child_computes_and_exits():
    python("""
        import os, sys, qfringe as qf
        wanted = qf.solve({}, epsilon=range(1000), threads=4)
        if os.fork() == 0:
            sys.exit(bool(abs(qf.solve({}, epsilon=range(1000), threads=4) - wanted).max() > 2e-3))
        assert os.wait()[1] == 0
    """)


@pytest.mark.parametrize("scene", [ENDLESS, ENDLESS_MODEL], ids=["qubit", "model"])
@pytest.mark.parametrize("call", ["run", "solve", "trace"])
def test_ctrl_c_stops_long_work(call, scene):
    """The timer is a Python thread, so it fires only if the GIL is free."""
    done = python(f"""
        import os, signal, threading, qfringe as qf
        signal.signal(signal.SIGINT, signal.default_int_handler)
        scene = qf.Scene({scene!r})
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            qf.{call}(scene, progress=False)
        except KeyboardInterrupt:
            print("stopped", qf.solve({{}}, periods=0))
    """)
    assert (done.stdout, done.stderr) == ("stopped 0.0\n", "")


def test_a_function_hears_of_progress_and_may_stop_the_work():
    heard = []

    def listen(done):
        heard.append(done + qf.solve({}, periods=0))
        if len(set(heard)) == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        qf.run(ENDLESS, progress=listen)
    assert heard == sorted(heard) and 0 < heard[-1] < 1


def test_long_work_shows_a_bar_and_quick_work_nothing(capfd, monkeypatch):
    qf.run("latching", set=SMALL)
    assert capfd.readouterr() == ("", "")

    class Log:
        isatty = flush = staticmethod(lambda: False)

        def write(self, text):
            raise TimeoutError(text)

    monkeypatch.setattr("sys.stderr", Log())
    with pytest.raises(TimeoutError, match=r"\[[#-]{30}\] \d+%"):
        qf.run(ENDLESS)


def test_the_locale_changes_nothing(tmp_path):
    """Turkish has a decimal comma, and its capital of i is not I."""
    subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", str(tmp_path / "tr_TR")], check=True)
    code = """
        import locale, os, qfringe as qf
        locale.setlocale(locale.LC_ALL, os.environ["WANTED"])
        point = locale.localeconv()["decimal_point"]
        scene = {"INITIAL": "1", "UNITS": "GHz", "parameters": {"EPSILON": "1.5 MHz", "TIME": 2.5, "g": 0.25},
                 "model": qf.model([("Z", "0.5*EPSILON"), ("X", "0.5*sqrt(g - 0.125)")])}
        print(qf.Scene(scene).to_json(), qf.run(scene).values, qf.trace(scene, samples=3)["p1"])
        for threads, g in [(1, 0.0625), (4, [1] * 3000 + [0.0625] * 100 + [1] * 9000)]:
            try:
                qf.solve(scene, g=g, threads=threads)
            except qf.SceneError as error:
                print(error)
        assert locale.localeconv()["decimal_point"] == point == os.environ["POINT"]
    """
    plain = python(code, WANTED="C", POINT=".").stdout
    assert plain.count("is not finite") == 2 and "0.0625" in plain
    assert python(code, WANTED="tr_TR", POINT=",", LOCPATH=str(tmp_path)).stdout == plain
