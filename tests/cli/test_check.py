"""`check` and `scenes`: where scenes come from, and the schema."""

import json

import jsonschema
import pytest
from conftest import ROOT

GALLERY = sorted((ROOT / "scenes").glob("*.json"))
SCHEMA = ROOT / "assets" / "scene.schema.json"
TEXT = '{"title": "Stückelberg 𝜀", "units": "GHz",\r\n "parameters": {"t1": "2 µs"}} // the end\r\n'


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(SCHEMA.read_text(encoding="utf-8"))
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_the_stored_schema_is_up_to_date(qfringe):
    advice = "run: qfringe check --schema > assets/scene.schema.json"
    assert qfringe("check", "--schema").stdout == SCHEMA.read_text(encoding="utf-8"), advice


@pytest.mark.parametrize("path", GALLERY, ids=lambda path: path.stem)
def test_the_gallery_fits_the_schema(qfringe, validator, path):
    validator.validate(json.loads(path.read_text(encoding="utf-8")))
    done = qfringe("check", path)
    validator.validate(json.loads(done.stdout))
    assert done.stderr == ""


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/reference/axes/*")), ids=lambda path: path.stem)
def test_lists_and_expressions_fit_the_schema(qfringe, validator, path):
    scene = json.loads(path.read_text(encoding="utf-8"))["scene"]
    validator.validate(scene)
    validator.validate(json.loads(qfringe("check", "-", scene=scene).stdout))


@pytest.mark.parametrize(
    "scene",
    [
        {"paramters": {}},
        {"parameters": {"detla": 1}},
        {"parameters": {"frequency": 0}},
        {"parameters": {"delta": [1]}},
        {"sweep": {"x": {"parameter": "delta", "values": [0], "to": 1}}},
        {"sweep": {"x": {"parameter": "delta", "values": []}}},
        {"drive": {"harmonic": 2.5}},
        {"initial": [1, 0]},
        {"sweep": {"x": {"parameter": "delta", "from": 0}}},
        {"process": [{"op": "window", "x": 1}]},
    ],
    ids=json.dumps,
)
def test_the_schema_and_the_reader_refuse_the_same_mistakes(qfringe, validator, scene):
    assert not validator.is_valid(scene)
    done = qfringe("check", "-", scene=scene, status=2)
    assert done.stdout == ""
    assert done.stderr.startswith("qfringe: standard input: ") and done.stderr.count("\n") == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_any_unicode_encoding_reads_alike(qfringe, tmp_path, encoding):
    (tmp_path / "scene.json").write_bytes(TEXT.encode(encoding))
    scene = json.loads(qfringe("check", "scene.json").stdout)
    assert scene["title"] == "Stückelberg 𝜀" and scene["parameters"]["t1"] == 2000


def test_scenes_lists_the_gallery(qfringe):
    listed = [line.split(maxsplit=1) for line in qfringe("scenes").stdout.splitlines()]
    assert listed == [[path.stem, json.loads(path.read_bytes())["title"]] for path in GALLERY]


def test_a_gallery_name_needs_no_number_and_a_file_comes_first(qfringe, tmp_path):
    expected = qfringe("check", GALLERY[0]).stdout
    (tmp_path / "01-fringes").mkdir()
    for name in ("01-fringes", "fringes", "Fringes", "1"):
        assert qfringe("check", name).stdout == expected
    (tmp_path / "fringes").write_text('{"title": "mine"}')
    assert json.loads(qfringe("check", "fringes").stdout)["title"] == "mine"


def test_a_source_that_is_no_scene_is_named(qfringe, tmp_path):
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(99))
    assert 'did you mean "latching"' in qfringe("check", "lathcing", status=2).stderr
    assert "fringes.json: no such file" in qfringe("check", "fringes.json", status=2).stderr
    assert "photo.png holds no scene" in qfringe("check", "photo.png", status=2).stderr
    assert "directory" in qfringe("check", ".", status=2).stderr
    assert "16 MiB" in qfringe("check", "/dev/zero", status=2).stderr


def test_a_misspelt_command_gets_a_suggestion(qfringe):
    assert "did you mean qfringe devices?" in qfringe("devcies", status=2).stderr
    assert "did you mean qfringe run?" in qfringe("rnu", "fringes", "-o", "out.png", status=2).stderr
    assert "did you mean qfringe" not in qfringe("run", "rnu", status=2).stderr


def test_an_unknown_command_is_called_that(qfringe, tmp_path):
    (tmp_path / "x.csv").write_text("x,value\n0,1\n")
    for words in (["plot"], ["plot", "x.csv"], ["plot", "x.csv", "-o", "x.png"]):
        assert 'there is no command "plot"' in qfringe(*words, status=2).stderr
    for scene in ("plot.json", "fringse"):
        assert "no option --loud" in qfringe(scene, "--loud", status=2).stderr


@pytest.mark.parametrize("name", ["x.csv", "X.CSV", "x.txt", "x.npy"])
def test_render_says_that_a_table_holds_no_scene(qfringe, tmp_path, name):
    assert "cannot read" in qfringe("render", name, "-o", "x.png", status=2).stderr
    (tmp_path / name).write_text("x,value\n0,1\n")
    said = qfringe("render", name, "-o", "x.png", status=2).stderr
    assert f"{name} holds numbers but no scene" in said and "damaged" not in said


def test_every_scene_is_checked(qfringe, tmp_path):
    (tmp_path / "a.json").write_text("{")
    (tmp_path / "b.json").write_text('{"title": 1}')
    done = qfringe("check", "a.json", "fringes", "b.json", "--set", "delta=0.25", status=2)
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == ["a.json", "b.json"]
    assert json.loads(done.stdout)["parameters"]["delta"] == 0.25


def test_warnings_go_to_standard_error(qfringe):
    done = qfringe("check", "-", scene={"drive": {"samples": [1, 0]}})
    assert "warning: drive.samples" in done.stderr
    assert json.loads(done.stdout)["drive"]["shape"] == "cosine"


def test_work_past_the_solvers_limits_is_refused_at_once(qfringe):
    assert "amplitude" in qfringe("check", "-", "--set", "amplitude=1e30", scene={}, status=2).stderr
