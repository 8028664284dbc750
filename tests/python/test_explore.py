"""qf.explore. The page itself is tested through the program, in tests/cli/."""

import base64
import html.parser
import json
import pathlib

import numpy as np
import pytest
import qfringe as qf
from conftest import SMALL

MARKUP = '"></iframe></script><!--figures--><script>alert(1)</script>'
HAS_PAGES = pathlib.Path(qf.__file__).with_name("page.html").exists()
pytestmark = pytest.mark.skipif(not HAS_PAGES, reason="built without pages")


class Tags(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def test_a_notebook_gets_one_frame_with_the_whole_page():
    page = qf.explore("dephasing", height=500, set={**SMALL, "title": MARKUP, "notes": MARKUP})
    [(tag, attributes)] = Tags(page._repr_html_()).found
    assert (tag, attributes["srcdoc"]) == ("iframe", page.html)
    assert "500px" in attributes["style"]
    assert MARKUP not in page.html


def test_the_page_is_the_programs(program):
    qf.explore("dephasing", delta=0.3, set=SMALL).save("python.html")
    assert json.loads(program("check", "python.html").stdout)["parameters"]["delta"] == 0.3
    program("run", "python.html", "-o", "program.html")
    assert qf.Scene("program.html")["parameters"]["delta"] == 0.3
    ours, theirs = (
        Tags(pathlib.Path(f"{name}.html").read_text("utf-8")).found for name in ("python", "program")
    )
    assert [tag for tag, _ in ours] == [tag for tag, _ in theirs]


@pytest.mark.parametrize("values", [[[1.0, 2, np.nan], [4, 5, 9]], [[1, 2j, 3], [4j, 5, 6 + 1j]]])
def test_data_is_packed_as_by_the_program(program, values):
    np.savez("measured.npz", x=[0, 1, 2], y=[3, 4], value=values)
    sweep = {"x": {"parameter": "epsilon"}, "y": {"parameter": "amplitude"}}
    page = qf.explore({"data": {"file": "measured.npz"}, "sweep": sweep})
    page.save("python.html")
    program("run", "python.html", "-o", "program.html")
    ours, theirs = (
        base64.b64decode(dict(Tags(text).found)["article"]["data-measured"])
        for text in (page.html, pathlib.Path("program.html").read_text("utf-8"))
    )
    assert np.frombuffer(ours[:32])[::2] == pytest.approx(np.frombuffer(theirs[:32])[::2])
    np.testing.assert_allclose(*(np.frombuffer(each[208:], "<f4") for each in (ours, theirs)), atol=1e-6)
    assert len(ours) == len(theirs) > 208


def test_a_bad_scene_is_refused():
    with pytest.raises(qf.SceneError, match="relaxation"):
        qf.explore("dephasing", relaxation=-1)
