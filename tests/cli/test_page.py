"""The live page as a file, and one short visit in Chromium. page_tour.py has the long one."""

import base64
import io
import json
import re

import pytest
from page_scenes import HAS_PAGES, HOSTILE, MARKUP, SMALL, assert_agrees, needs_pages, write_measurement
from PIL import Image


@pytest.mark.skipif(HAS_PAGES, reason="built with pages")
def test_a_build_without_pages_says_how_to_add_them(qfringe, tmp_path):
    assert "scripts/run" in qfringe("run", "-", "-o", "a.html", scene=SMALL, status=1).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["page", "1"], "-o lesson.html"),
        (["page", "1", "-o", "a.png"], "must end in .html"),
        (["page", "1", "no-such-scene", "-o", "a.html"], "no-such-scene"),
        (["trace", "1", "-o", "a.html"], "a trace makes no page"),
    ],
)
def test_mistakes(qfringe, tmp_path, arguments, advice):
    assert advice in qfringe(*arguments, status=2).stderr
    assert list(tmp_path.iterdir()) == []


@needs_pages
def test_it_carries_its_scenes_and_their_pictures(qfringe, tmp_path):
    (tmp_path / "first.json").write_text(json.dumps(HOSTILE))
    qfringe("page", "first.json", "-", "-o", "lesson.html", scene=SMALL)
    assert qfringe("check", "lesson.html").stdout == qfringe("check", "first.json").stdout
    text = (tmp_path / "lesson.html").read_text("utf-8")
    assert MARKUP not in text
    sources = re.findall(r'\b(?:src|href)="([^"]*)"', text)
    assert all(source.startswith("data:") for source in sources)
    pictures = [source for source in sources if source.startswith("data:image/png")]
    assert len(pictures) == 2
    for source in pictures:
        picture = Image.open(io.BytesIO(base64.b64decode(source.partition(",")[2])))
        assert max(picture.size) >= 1000
        assert len(picture.getcolors(1 << 24)) > 100


@needs_pages
def test_a_grainy_scene_with_data_stays_small(qfringe, tmp_path):
    qfringe("run", "-", "-o", "a.html", scene=write_measurement(tmp_path, 200, 160))
    assert (tmp_path / "a.html").stat().st_size < 1.5e6


@needs_pages
def test_data_that_is_not_shown_is_not_handed_out(qfringe, tmp_path):
    scene = write_measurement(tmp_path, 8, 6)
    for panels, carried in [("[map]", False), ("[map,cut_x]", True), ("null", True)]:
        qfringe("run", "-", "--set", f"view.panels={panels}", "-o", "a.html", scene=scene)
        assert ('data-measured=""' not in (tmp_path / "a.html").read_text("utf-8")) == carried


@needs_pages
def test_a_visit(qfringe, tmp_path):
    from page_driver import Browser

    qfringe("run", "-", "-o", "a.html", scene=HOSTILE)
    with Browser(tmp_path / "downloads") as browser:
        browser.open(tmp_path / "a.html")
        assert browser.text("#title") == browser.text("#notes") == MARKUP
        browser.type("delta", "0.7")
        good = browser.drawing("#map")
        browser.type("relaxation", "-1")
        assert "relaxation" in browser.text("#message")
        assert browser.drawing("#map") == good
        browser.drag("#map", [(0.6, 0.4)])
        assert browser.text("#time") == "t = 18.8"
        assert_agrees(qfringe, browser, HOSTILE, "--set", "delta=0.7")
        assert browser.script("return window.injected") is None
        assert browser.complaints() == []
