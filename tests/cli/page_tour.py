"""Every part of the live page, used in a browser. `scripts/release-check page` runs this in each browser.

Screenshots are left in the folder QFRINGE_SCREENSHOTS, if that is set.
"""

import json
import os
import re
import time
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from conftest import ROOT
from page_driver import BROWSER, LAPTOP, PHONE, PROJECTOR, Browser
from page_scenes import HOSTILE, MARKUP, SMALL, assert_agrees, write_measurement
from PIL import Image
from selenium.webdriver.common.keys import Keys

X, Y = SMALL["sweep"]["x"], SMALL["sweep"]["y"]
STEADY = {"measure": {"mode": "steady"}}
KINDS = {
    "number": {"sweep": {}},
    "curve": {"sweep": {"x": X}, "view": {"guides": ["resonances"]}},
    "jumps": {"solver": {"method": "jumps", "trajectories": 50}},
    "double": {"solver": {"tolerance": 1e-8}},
    "stack": {"sweep": {"x": X, "y": Y, "z": {"parameter": "periods", "from": 1, "to": 3, "points": 3}}},
    "listed": {"sweep": {"x": {"parameter": "epsilon", "values": [2, -3, 0.1, 1]}, "y": Y}},
    "guides": {"view": {"guides": ["resonances", "edge"]}},
    "process": {"process": [{"op": "blur", "x": 0.3}, {"op": "window"}, {"op": "fourier"}]},
    "slow": {"bath": {"slow": [{"parameter": "epsilon", "sigma": 0.2}]}, **STEADY},
    "floquet": {"measure": {"mode": "floquet", "quantity": "gap"}},
    "redfield": {"bath": {"spectra": [{"operator": "Z", "spectrum": "0.01*ohmic(w)"}]}, **STEADY},
}
GALLERY = sorted(path.stem for path in (ROOT / "scenes").glob("*.json"))
FEW_POINTS = {"x": 40, "y": 24}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("downloads")) as browser:
        yield browser


@pytest.fixture
def visit(qfringe, browser, tmp_path):
    def open_page(*scenes, size=LAPTOP):
        for index, scene in enumerate(scenes):
            (tmp_path / f"{index}.json").write_text(json.dumps(scene))
        qfringe("page", *(f"{index}.json" for index in range(len(scenes))), "-o", "page.html")
        browser.open(tmp_path / "page.html", size)

    yield open_page
    assert browser.complaints() == []


def photograph(browser, name):
    if folder := os.environ.get("QFRINGE_SCREENSHOTS"):
        browser.driver.save_screenshot(f"{folder}/{BROWSER}-{name}.png")


def scene_on_show(browser):
    return json.loads(browser.download("scene").read_text("utf-8"))


def ends(browser, axis="x"):
    swept = scene_on_show(browser)["sweep"][axis]
    return np.array([swept["from"], swept["to"]])


def colours(browser, canvas):
    return browser.script(
        """const { width, height } = arguments[0];
        const { data } = arguments[0].getContext("2d").getImageData(0, 0, width, height);
        return new Set(new Uint32Array(data.buffer)).size""",
        browser.find(canvas),
    )


def follow_a_probe(browser):
    browser.press("#map", Keys.ENTER)
    assert browser.text("#no-motion") == browser.text("#message") == ""
    assert min(colours(browser, canvas) for canvas in ["#levels", "#history", "#state"]) > 20


def test_a_dragged_slider_recomputes(qfringe, browser, visit):
    visit(SMALL)
    browser.drag('[data-path="delta"] [type=range]', [(0.25, 0.5), (0.5, 0.5), (0.75, 0.5)])
    delta = float(browser.find('[data-path="delta"] [type=text]').get_property("value"))
    assert delta == pytest.approx(1.5, abs=0.05)
    assert_agrees(qfringe, browser, SMALL, "--set", f"delta={delta}")


def test_the_solver_can_be_chosen(qfringe, browser, visit):
    scene = {**SMALL, "solver": {"trajectories": 40}}
    visit(scene)
    browser.click("#methods [value=jumps]")
    browser.click("#layers [value=stderr]")
    assert_agrees(qfringe, browser, scene, "--set", "solver.method=jumps")


@pytest.mark.parametrize("text", ["-1", "lots", "1e999", MARKUP])
def test_a_bad_value_keeps_the_picture(browser, visit, text):
    visit(SMALL)
    good = browser.drawing("#map")
    browser.type("relaxation", text)
    assert browser.text("#message") != ""
    assert browser.drawing("#map") == good
    browser.type("relaxation", "0.3")
    assert browser.text("#message") == ""
    assert browser.drawing("#map") != good


def test_a_value_that_no_solver_can_take_keeps_the_picture(browser, visit):
    visit(SMALL)
    good = browser.drawing("#map")
    browser.type("delta", "1e12")
    assert browser.text("#message") != ""
    assert browser.drawing("#map") == good
    browser.type("delta", "0.5")
    assert browser.text("#message") == ""


def test_endless_work_gives_way_to_the_next_change(qfringe, browser, visit):
    scene = {**SMALL, "solver": {"method": "jumps", "trajectories": 20}, "view": {"probe": [1, 2]}}
    scene["controls"] = [{"parameter": "periods", "from": 1, "to": 1e6, "scale": "log"}]
    visit(scene)
    browser.find('[data-path="periods"] [type=range]').send_keys(Keys.END)
    browser.until(lambda: "Computing" in browser.text("#status"))
    time.sleep(1)
    browser.type("periods", "2")
    assert browser.text("#time") == "t = 12.6"
    assert_agrees(qfringe, browser, scene, "--set", "periods=2")


def test_pan_and_zoom(qfringe, browser, visit):
    visit(SMALL)
    browser.drag("#map", [(0.5, 0.5), (0.4, 0.5), (0.3, 0.5)])
    panned = ends(browser)
    assert panned[0] > -3
    assert np.ptp(panned) == pytest.approx(8, abs=0.01)
    browser.scroll("#map", (0.5, 0.5), -300)
    assert np.ptp(ends(browser)) < 7
    assert_agrees(qfringe, browser, scene_on_show(browser))
    browser.click("#home")
    assert list(ends(browser)) == [-4, 4]


def test_touch_on_a_phone(browser, visit):
    visit(SMALL, SMALL, size=PHONE)
    assert browser.script("return document.documentElement.scrollWidth <= innerWidth")
    browser.drag(
        "#map", [(0.45, 0.5), (0.4, 0.5), (0.35, 0.5)], [(0.55, 0.5), (0.6, 0.5), (0.65, 0.5)], by="touch"
    )
    assert np.ptp(ends(browser)) == pytest.approx(8 / 3, rel=0.1)
    browser.drag("#map", [(0.5, 0.3)], by="touch")
    assert browser.find("#cuts").is_displayed()
    browser.drag('[data-path="delta"] [type=range]', [(0.25, 0.5), (0.5, 0.5), (0.8, 0.5)], by="touch")
    assert scene_on_show(browser)["parameters"]["delta"] > 1.4


def test_the_probe(qfringe, browser, visit):
    visit(SMALL)
    browser.drag("#map", [(0.6, 0.4)])
    epsilon, amplitude = scene_on_show(browser)["view"]["probe"]
    point = {**SMALL, "sweep": {}}
    printed = qfringe(
        "run", "-", f"--set=epsilon={epsilon}", f"--set=amplitude={amplitude}", scene=point
    ).stdout
    assert float(browser.text("#readout").split()[-1]) == pytest.approx(float(printed.split()[-1]), abs=1e-3)
    assert min(colours(browser, canvas) for canvas in ["#cut-x", "#cut-y"]) > 20
    at_the_end = browser.drawing("#state")
    browser.click("#play")
    browser.until(lambda: browser.drawing("#state") != at_the_end)
    browser.click("#unpin")
    assert not browser.find("#probe").is_displayed()


def test_the_keyboard_alone(browser, visit):
    visit(SMALL, {**SMALL, "title": "Second"})
    browser.keys(Keys.PAGE_DOWN)
    assert browser.text("#title") == "Second"
    browser.tab_to('[data-path="delta"] [type=range]')
    browser.keys(Keys.END)
    browser.tab_to("#map")
    browser.keys(Keys.ENTER, Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, "+")
    for control in ["#play", "#moment", "#unpin", "#state"]:
        browser.tab_to(control)
    scene = scene_on_show(browser)
    assert scene["parameters"]["delta"] == 2
    assert scene["view"]["probe"][0] > 0.2
    assert scene["sweep"]["x"]["to"] < 3.5
    browser.press("#more summary", Keys.ENTER)
    controls = browser.driver.find_elements("css selector", "button, select, input, [tabindex]")
    assert all(each.accessible_name for each in controls if each.is_displayed())


def test_the_address_keeps_the_state(browser, visit):
    visit(SMALL, {**SMALL, "title": "Second"})
    browser.click("#next")
    browser.type("delta", "0.123")
    browser.drag("#map", [(0.5, 0.5), (0.4, 0.4), (0.3, 0.3)])
    browser.drag("#map", [(0.6, 0.4)])
    browser.until(lambda: "probe" in browser.driver.current_url)
    address, scene = browser.driver.current_url, scene_on_show(browser)
    assert parse_qs(urlsplit(address).fragment)["delta"] == ["0.123"]
    browser.open(address)
    assert scene_on_show(browser) == scene
    browser.click("#reset")
    assert scene_on_show(browser)["parameters"]["delta"] == 0.5
    browser.open(address.replace("0.123", "nonsense("))
    assert "left out" in browser.text("#message")
    assert browser.text("#title") == "Second"


def test_the_downloaded_picture_carries_the_changed_scene(qfringe, browser, visit):
    visit(HOSTILE)
    browser.type("delta", "0.9")
    picture = browser.download("png")
    assert len(Image.open(picture).getcolors(1 << 24)) > 100
    scene = json.loads(qfringe("check", picture).stdout)
    assert (scene["title"], scene["parameters"]["delta"]) == (MARKUP, 0.9)


@pytest.mark.parametrize("sandbox", [None, "allow-scripts allow-downloads", ""])
def test_in_a_frame(browser, visit, tmp_path, sandbox):
    """The second is how a notebook shows it. With no scripts, the finished picture stays."""
    visit(SMALL)
    text = (tmp_path / "page.html").read_text("utf-8").replace("&", "&amp;").replace('"', "&quot;")
    source = 'src="page.html"' if sandbox is None else f'sandbox="{sandbox}" srcdoc="{text}"'
    (tmp_path / "host.html").write_text(
        f'<meta charset="utf-8"><iframe width=1000 height=600 {source}></iframe>', "utf-8"
    )
    browser.driver.get((tmp_path / "host.html").as_uri())
    browser.driver.switch_to.frame(0)
    if sandbox == "":
        assert browser.find("#still img").size["height"] > 300
        assert all("Blocked script" in complaint for complaint in browser.complaints())
        return
    browser.settle()
    before = browser.drawing("#map")
    browser.type("delta", "1.1")
    assert browser.drawing("#map") != before


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_scene(qfringe, browser, visit, kind):
    scene = {**SMALL, **KINDS[kind]}
    visit(scene)
    assert_agrees(qfringe, browser, scene)
    if kind == "process":
        browser.drag("#map", [(0.5, 0.5)], by="touch")
        assert "→" in browser.text("#readout")
    else:
        follow_a_probe(browser)
    photograph(browser, kind)


def test_measured_data(qfringe, browser, visit, tmp_path):
    scene = write_measurement(tmp_path, 60, 40)
    visit(scene)
    assert_agrees(qfringe, browser, scene)
    browser.drag("#map", [(0.3, 0.3)])
    photograph(browser, "measured")
    qfringe("run", "-", "-o", "result.npz", scene=scene)
    result = np.load(tmp_path / "result.npz")
    x, y = scene_on_show(browser)["view"]["probe"]
    at = np.abs(result["y"] - y).argmin(), np.abs(result["x"] - x).argmin()
    for layer, array in [("data", "data"), ("map", "model"), ("residual", "residual")]:
        browser.click(f"#layers [value={layer}]")
        shown = float(re.search(r"→ ([^,]*)", browser.text("#readout"))[1])
        assert shown == pytest.approx(result[array][at], abs=2e-6), browser.text("#readout")
    photograph(browser, "residual")


@pytest.mark.parametrize("name", GALLERY)
def test_the_gallery(qfringe, browser, tmp_path, name):
    """QFRINGE_WHOLE_GALLERY=1 takes every point, which needs an hour."""
    scene = json.loads(qfringe("check", name).stdout)
    options = [f"--set=sweep.{axis}.points={FEW_POINTS[axis]}" for axis in FEW_POINTS.keys() & scene["sweep"]]
    if os.environ.get("QFRINGE_WHOLE_GALLERY") or "data" in scene:
        options = []
    qfringe("page", name, *options, "-o", "page.html")
    assert (tmp_path / "page.html").stat().st_size < 1.5e6
    browser.open(tmp_path / "page.html")
    print(f"{name}: the largest difference is {assert_agrees(qfringe, browser, name, *options):.1e}")
    if {"op": "fourier"} not in scene.get("process", []):
        follow_a_probe(browser)
    photograph(browser, name)
    assert browser.complaints() == []


@pytest.mark.parametrize("size", [PHONE, LAPTOP, PROJECTOR], ids=["phone", "laptop", "projector"])
def test_every_size_in_light_and_dark(qfringe, browser, tmp_path, size):
    qfringe("page", "dephasing", "-o", "page.html")
    browser.open(tmp_path / "page.html", size)
    browser.drag("#map", [(0.6, 0.5)])
    drawings = set()
    for _ in range(2):
        browser.click("#theme")
        drawings.add(browser.drawing("#map"))
        photograph(browser, f"{size[0]}-{'light' if browser.text('#theme') == 'Dark' else 'dark'}")
    assert len(drawings) == 2
    assert browser.script("return document.documentElement.scrollWidth <= innerWidth")


def test_questions_and_formulas(visit, browser):
    questions = [{"question": "Why?", "answer": "So."}, {"question": "How?", "answer": "<b>Thus</b>"}]
    curve = {**SMALL, "sweep": {"x": X}, "view": {"range": [0, 1]}, "questions": questions}
    visit(curve)
    plain = browser.drawing("#map")
    assert "Why?" in browser.text("#questions") and "So." not in browser.text("#questions")
    browser.keys("a")
    assert "So." in browser.text("#questions") and "Thus" not in browser.text("#questions")
    browser.keys("a")
    assert "<b>Thus</b>" in browser.text("#questions")
    visit({**curve, "view": {"range": [0, 1], "formulas": [{"expression": "besselj(0, epsilon)^2"}]}})
    assert browser.drawing("#map") != plain
