"""Includes point one way, and each outside library stays in its own folders."""

import re

import pytest
from conftest import ROOT

LAYERS = ["kernels", "sim", "render", "app"]
# The folders of sim/, each of which may include only those before it.
CORE = ["text", "expression", "process", "scene", "evaluator", "library"]
BEYOND_THE_CORE = ["result", "matrix", "job", "cluster"]
FIGURES_AND_UP = ("render/", "app/")
SCREEN = ("render/gl/", "app/window/")
HOMES = {
    r"mpi\.h": ("sim/cluster/mpi/",),
    r"(cuda|cufft|nvrtc|cub/|cooperative_groups).*": ("kernels/cuda/", "render/gl/interop.c"),
    r"kernels/cuda/.*\.cuh": ("kernels/cuda/",),
    r"sim/cluster/mpi/.*": ("sim/cluster/",),
    r"(SDL|GL/|EGL/|render/gl/).*": SCREEN,
    r"imgui.*": ("app/window/gui/gui.cpp",),
    r"(cairo|pango/|png\.h).*": FIGURES_AND_UP,
    r"(glib|zip).*": (*(f"sim/{folder}/" for folder in BEYOND_THE_CORE), *FIGURES_AND_UP),
}


def place(path):
    """Its layer and, within sim/, its folder. The files of sim/ itself come first."""
    layer, folder, *rest = path.split("/")
    return LAYERS.index(layer), (CORE + BEYOND_THE_CORE).index(folder) if layer == "sim" and rest else -1


def fault(source, header, quoted):
    """Why `source` may not include `header`, or None."""
    layer = header.split("/")[0]
    if header == "include/qfringe.h":
        return None if source.startswith(("sim/library/", "app/bench/")) else "is for the library's users"
    if quoted and (layer not in LAYERS or ".." in header):
        return "is not written from the root"
    if layer in LAYERS and place(header) > place(source):
        return "is in a higher layer"
    for pattern, homes in HOMES.items():
        if re.fullmatch(pattern, header) and not source.startswith(homes):
            return f"belongs in {' or '.join(homes)}"
    return None


@pytest.mark.parametrize("layer", LAYERS)
def test_includes(layer):
    includes = [
        (str(path.relative_to(ROOT)), header, bracket == '"')
        for path in (ROOT / layer).rglob("*")
        if path.suffix in (".c", ".h", ".cpp", ".cu", ".cuh")
        for bracket, header in re.findall(r'^\s*#\s*include\s*([<"])(.+?)[>"]', path.read_text("utf-8"), re.M)
    ]
    assert includes
    assert [f"{each[0]}: {each[1]} {fault(*each)}" for each in includes if fault(*each)] == []


@pytest.mark.parametrize(
    ("source", "header", "quoted"),
    [
        ("kernels/plan.c", "sim/process/field.h", True),
        ("sim/assets.c", "app/command.h", False),
        ("sim/assets.c", "sim/../app/command.h", True),
        ("sim/scene/scene.c", "sim/result/result.h", True),
        ("sim/assets.c", "sim/text/json.h", True),
        ("sim/scene/scene.c", "glib.h", False),
        ("sim/job/job.c", "mpi.h", False),
        ("sim/job/job.c", "cuda_runtime.h", False),
        ("render/figure/plot.c", "GL/glew.h", False),
        ("render/figure/plot.c", "render/gl/objects.h", True),
    ],
)
def test_the_rules_catch(source, header, quoted):
    assert fault(source, header, quoted)
