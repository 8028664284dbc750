"""Runs what README.md and docs/ show. The examples of a page run in order, in one folder.

A window takes a screenshot and closes, and a launcher starts two ranks. A block after a line such as
<!-- needs minutes --> is only checked: its syntax, its options and the scripts that it names. One after
<!-- needs a GPU --> runs where there is one. A JSON block after <!-- file NAME --> is saved under that name.
The Python of a page that imports qfringe is run by tests/python/test_examples.py.
"""

import json
import os
import re
import shlex
import subprocess
import sys

import launching
import pytest
from conftest import PROGRAM, ROOT
from examples import NEVER_RUN, arguments_of, commands_in_prose, examples, lines_of

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
SMALL_SCENE = launching.fringes(24, 16)
# The files that the manual supposes a reader to have.
READERS_FILES = {
    **dict.fromkeys(["scene.json", "a.json", "b.json"], json.dumps(SMALL_SCENE)),
    "measured.csv": "0.1,0.5\n0.7,0.2\n",
    "letter.txt": "Dear Ettore\n",
}
READERS_RESULTS = ["warm.npz", "cold.npz"]


def output_of(*arguments):
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True)
    return done.stdout + done.stderr


def command_names():
    return re.findall(r"^  (\w+) ", output_of("--help"), re.M)


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    """Puts wrappers for qfringe and the launchers on the PATH."""
    folder = tmp_path_factory.mktemp("bin")
    others = "|".join([*(name for name in command_names() if name != "view"), "--help", "--version"])
    if "no window" in output_of("view", "--size", "0"):
        window = 'exec "$QFRINGE" "$@" --help'
    else:
        window = 'SDL_VIDEODRIVER=offscreen exec "$QFRINGE" "$@" --size 800x560 --screenshot window.png'
    ranks = (
        shlex.join(launching.launcher_words(2, {"PATH": os.environ["PATH"]})) if launching.has_mpi() else ""
    )
    launcher = f'until [[ $1 == *qfringe ]]; do shift; done\nexec {ranks} "{folder}/qfringe" "${{@:2}}"'
    wrapper = f'case $1 in {others}) exec "$QFRINGE" "$@" ;; esac\n{window}'
    for name, script in {"qfringe": wrapper, "mpirun": launcher, "srun": launcher}.items():
        (folder / name).write_text(f"#!/bin/bash\n{script}\n")
        (folder / name).chmod(0o755)
    path = f"{folder}:{os.environ['PATH']}"
    return {**os.environ, "QFRINGE": PROGRAM, "PATH": path, "XDG_CACHE_HOME": str(folder)}


@pytest.fixture
def run(qfringe, tmp_path, environment):
    for name, text in READERS_FILES.items():
        (tmp_path / name).write_text(text)
    qfringe("run", "scene.json", *(f"--output={name}" for name in READERS_RESULTS))
    (tmp_path / "build").symlink_to(environment["XDG_CACHE_HOME"])

    def run_words(*words):
        done = subprocess.run(words, cwd=tmp_path, env=environment, input="", capture_output=True, text=True)
        assert done.returncode == 0, f"{words[-1]}\n{done.stderr}"

    return run_words


def check_without_running(qfringe, line):
    for script in re.findall(r"scripts/[\w./-]*\w", line):
        assert (ROOT / script).exists(), line
    for option in re.findall(r"-D(QFRINGE_\w+)", line):
        assert option in (ROOT / "CMakeLists.txt").read_text(), line
    if arguments := arguments_of(line):
        qfringe(*arguments, "--help")  # an unknown option comes first, and fails


def whole_scene(text):
    """A block may be a scene's member alone. It then goes into a small map."""
    return text if text.lstrip().startswith("{") else json.dumps({**SMALL_SCENE, **json.loads(f"{{{text}}}")})


@each_page
def test_examples(page, qfringe, run, tmp_path):
    has_gpu = "no GPU" not in output_of("devices")
    for example in examples(page.read_text("utf-8")):
        can_run = not example.needs or (example.needs == "a GPU" and has_gpu)
        if example.language == "json":
            name = example.file or "block.json"
            (tmp_path / name).write_text(whole_scene(example.text), "utf-8")
            qfringe("check", name)
            if can_run:
                qfringe("run", name, "-o", "block.npz")
        elif example.language == "python":
            compile(example.text, page.name, "exec")
            if can_run and "import qfringe" not in page.read_text("utf-8"):
                run(sys.executable, "-c", example.text)
        elif can_run and not NEVER_RUN.search(example.text):
            run("bash", "-euo", "pipefail", "-c", example.text)
        else:
            run("bash", "-nc", example.text)
            for line in lines_of(example.text):
                check_without_running(qfringe, line)


@each_page
def test_commands_in_prose(page, qfringe):
    for command in commands_in_prose(page.read_text("utf-8")):
        check_without_running(qfringe, command)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


@pytest.mark.parametrize("reference", ["docs/commands.md", "packaging/qfringe.1.in"])
def test_the_references_are_complete(reference):
    helps = "".join(output_of(name, "--help") for name in command_names())
    sources = [path for layer in ("app", "render", "sim", "kernels") for path in (ROOT / layer).rglob("*.c*")]
    code = "".join(path.read_text("utf-8") for path in sources)
    wanted = {*command_names(), *re.findall(r"--[a-z-]+", helps), *re.findall(r'env\("(QFRINGE_\w+)', code)}
    assert {"run", "--checkpoint", "QFRINGE_ISA"} <= wanted
    text = (ROOT / reference).read_text("utf-8").replace(r"\-", "-")
    assert wanted - set(re.findall(r"[\w-]+", text)) == set()
