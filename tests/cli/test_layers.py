"""Includes point one way, each outside library stays in its own folders, and no two types share a name."""

import re

import pytest
from conftest import ROOT

LAYERS = ["kernels", "sim", "render", "app"]
CORE = ["text", "expression", "process", "scene", "evaluator", "fit", "library"]
BEYOND_THE_CORE = ["result", "matrix", "measured", "job", "cluster"]
# Each may include only the files of its layer itself and the folders before it.
FOLDERS = {
    "kernels": [
        "math",
        "qubit",
        "model",
        "propagator",
        "patches",
        "noise",
        "matrix",
        "frame",
        "plain",
        "cpu",
        "cuda",
        "families",
        "baseline",
    ],
    "sim": CORE + BEYOND_THE_CORE,
    "render": ["figure", "controls", "movies", "gl"],
    "app": ["bench", "window/gui", "window/state", "window/panels", "window", "commands", "main.c"],
}
FIGURES_AND_UP = ("render/", "app/")
SCREEN = ("render/gl/", "app/window/")
HOMES = {
    r"mpi\.h": ("sim/cluster/mpi/",),
    r"(cuda|cufft|nvrtc|cub/|cooperative_groups).*": ("kernels/cuda/", "render/gl/interop.c"),
    r"kernels/cuda/.*\.cuh": ("kernels/cuda/",),
    r"sim/cluster/mpi/.*": ("sim/cluster/",),
    r"(SDL|GL/|EGL/|render/gl/).*": SCREEN,
    r"(hdf5|netcdf.*|matio)\.h": ("sim/measured/",),
    r"cminpack\.h": ("sim/fit/",),
    r"imgui.*": ("app/window/gui/gui.cpp",),
    r"(cairo|pango/|png\.h).*": FIGURES_AND_UP,
    r"(glib|zip).*": (*(f"sim/{folder}/" for folder in BEYOND_THE_CORE), *FIGURES_AND_UP),
}


def place(path):
    """Its layer and its folder, in order. The files of the layer itself come first."""
    layer, rest = path.split("/", 1)
    folders = [index for index, folder in enumerate(FOLDERS[layer]) if f"{rest}/".startswith(f"{folder}/")]
    assert folders or "/" not in rest, f"the folder of {path} has no place in the order"
    return LAYERS.index(layer), min(folders, default=-1)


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
        ("kernels/sweep.c", "kernels/model/bounds.h", True),
        ("kernels/model/setup.c", "kernels/cpu/pool.h", True),
        ("kernels/cpu/lanes/baseline.c", "kernels/baseline/baseline.h", True),
        ("app/window/panels/map.c", "app/window/window.h", True),
        ("app/running.c", "app/commands/commands.h", True),
        ("sim/scene/scene.c", "glib.h", False),
        ("sim/job/job.c", "mpi.h", False),
        ("sim/job/job.c", "cuda_runtime.h", False),
        ("render/figure/plot.c", "GL/glew.h", False),
        ("render/figure/plot.c", "render/gl/objects.h", True),
    ],
)
def test_the_rules_catch(source, header, quoted):
    assert fault(source, header, quoted)


def types_defined(text):
    """The names of the types that a header defines. `typedef struct A A;` only declares one."""
    patterns = [
        r"^(?:typedef )?(?:struct|union|enum|class) (\w+) \{",
        r"^typedef [^;{]*\{(?:.*|(?:.*\n)+?)\} (\w+);",
        r"^typedef (?!(?:struct|union) \w+ \w+;)[\w *]+?(?:\(\*)?(\w+)(?:\)?\(|\[|;| __attribute__)",
    ]
    return {name for pattern in patterns for name in re.findall(pattern, text, re.M)}


def test_no_type_is_defined_in_two_headers():
    homes = {}
    for folder in [*LAYERS, "include", "tests", "web/engine"]:
        for path in (ROOT / folder).rglob("*"):
            if path.suffix in (".h", ".cuh"):
                # lanes.h includes one of these two, which define the same types.
                header = str(path.relative_to(ROOT)).replace("lanes_scalar.h", "lanes_vector.h")
                for name in types_defined(path.read_text("utf-8")):
                    homes.setdefault(name, set()).add(header)
    assert homes["Plan"] == {"kernels/plan.h"}
    assert {name: headers for name, headers in homes.items() if len(headers) > 1} == {}


def test_each_kind_of_definition_is_seen():
    header = [
        "typedef enum { ONE, TWO } A;",
        "typedef struct {\n    struct { int x; } inner;\n} B;",
        "struct C {\n};",
        "typedef unsigned char D;",
        "typedef void (*E)(int x);",
        "typedef int F(double *x);",
        "typedef float G __attribute__((vector_size(16)));",
        "typedef struct Declared Declared;",
    ]
    assert types_defined("\n".join(header)) == set("ABCDEFG")
