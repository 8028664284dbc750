"""libqfringe as it is installed: what it exports and needs, and the manual's example built in each way."""

import os
import pathlib
import re
import subprocess

import pytest
from conftest import PROGRAM, ROOT

BUILD = pathlib.Path(PROGRAM).parent
PAGE = (ROOT / "docs/library.md").read_text("utf-8")
DECLARED = set(re.findall(r"\b(qf_\w+)\(", (ROOT / "include/qfringe.h").read_text("utf-8")))


def shell(command, folder):
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", command], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)[1]


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """The folder that holds them, in an installation that has been moved since."""
    folder = tmp_path_factory.mktemp("installed")
    shell(
        f"cmake --install '{BUILD}' --component library --prefix first; mv first moved",
        folder,
    )
    return next(folder.rglob("libqfringe.so")).parent


def symbols(options, folder):
    return {line.split()[-1].split("@")[0] for line in shell(f"nm -A {options}", folder).splitlines() if line}


@pytest.mark.parametrize("library", ["--dynamic libqfringe.so", "libqfringe.a"])
def test_only_the_header_is_exported(libraries, library):
    assert symbols(f"--extern-only --defined-only {library}", libraries) == DECLARED


def test_the_manual_names_every_function():
    assert DECLARED - set(re.findall(r"qf_\w+", PAGE)) == set()


def test_it_needs_few_libraries(libraries):
    needed = set(
        re.findall(r"NEEDED.*\[(?:lib)?(.+?)\.so", shell("readelf --dynamic libqfringe.so", libraries))
    )
    system = {"c", "m", "dl", "rt", "pthread", "stdc++", "gcc_s"}
    assert {name for name in needed - system if not name.startswith("ld-")} == {
        "cjson",
        "cminpack",
        "kissfft-float",
    }


def test_it_never_prints_exits_or_changes_the_process():
    """Of the project's own code: NVIDIA's runtime is linked in too."""
    used = symbols(
        "--undefined-only sim/libcore.a kernels/libkernels.a $(find sim/library -name '*.c.o')",
        BUILD,
    )
    assert {"malloc", "uselocale"} <= used
    barred = (
        "printf puts putchar perror stdout stderr exit _exit abort signal sigaction setlocale powl strtold"
    )
    assert used & set(barred.split()) == set()


@pytest.mark.parametrize(
    "build",
    [
        re.search(r"`(cc example.c .*?)`", PAGE)[1],
        "cc -std=c11 -Wall -Wextra -Wpedantic -Werror example.c -o example"
        " $(pkg-config --cflags --static --libs qfringe | sed s/-lqfringe/-l:libqfringe.a/)",
        "c++ -Wall -Werror -x c++ example.c -o example $(pkg-config --cflags --libs qfringe)",
        "cmake . && cmake --build .",
        "sed -i s/qfringe::qfringe/qfringe::static/ CMakeLists.txt && cmake . && cmake --build .",
    ],
    ids=["pkg-config", "pkg-config static", "c++", "cmake", "cmake static"],
)
def test_the_example(qfringe, libraries, tmp_path, monkeypatch, build):
    (tmp_path / "example.c").write_text(block("c"))
    (tmp_path / "CMakeLists.txt").write_text(block("cmake"))
    monkeypatch.setenv("PKG_CONFIG_PATH", str(libraries / "pkgconfig"))
    monkeypatch.setenv(
        "CMAKE_PREFIX_PATH", str(next(each for each in libraries.parents if each.name == "moved"))
    )
    if "static" not in build:
        monkeypatch.setenv("LD_LIBRARY_PATH", str(libraries), prepend=os.pathsep)
    shell(build, tmp_path)
    printed = [float(line.split()[-1]) for line in shell("./example", tmp_path).splitlines()]
    scene = {
        "parameters": {"delta": 0.5, "amplitude": 3, "t1": 100, "t2": 10},
        "measure": {"mode": "steady"},
        "sweep": {"x": {"parameter": "epsilon", "from": 0, "to": 2, "points": 5}},
    }
    wanted = [float(line.split(",")[1]) for line in qfringe("run", "-", scene=scene).stdout.splitlines()[1:]]
    assert printed == pytest.approx(wanted, abs=2e-3)
