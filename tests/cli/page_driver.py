"""Uses a live page in a real browser, from file://. QFRINGE_BROWSER is chromium (the default) or firefox."""

import os
import shutil
import time

from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromiumService
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.firefox.service import Service as FirefoxService

BROWSER = os.environ.get("QFRINGE_BROWSER", "chromium")
LAPTOP, PHONE, PROJECTOR = (1366, 768), (390, 844), (1920, 1080)
PATIENCE_SECONDS = 3600 if os.environ.get("QFRINGE_WHOLE_GALLERY") else 120


def start_chromium(downloads):
    options = webdriver.ChromeOptions()
    for argument in ["--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"]:
        options.add_argument(argument)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")  # the browser's own errands stay at home
    preferences = {
        "download.default_directory": str(downloads),
        "profile.default_content_setting_values.automatic_downloads": 1,
    }
    options.add_experimental_option("prefs", preferences)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    return webdriver.Chrome(service=ChromiumService(shutil.which("chromedriver")), options=options)


def start_firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    service = FirefoxService(shutil.which("geckodriver"), log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


class Browser:
    def __init__(self, downloads):
        downloads.mkdir(exist_ok=True)
        self.downloads = downloads
        self.driver = {"chromium": start_chromium, "firefox": start_firefox}[BROWSER](downloads)
        self.script = self.driver.execute_script

    def __enter__(self):
        return self

    def __exit__(self, *cause):
        self.driver.quit()

    def resize(self, size):
        """Firefox's window is at least 500 pixels wide."""
        if BROWSER == "firefox":
            self.driver.set_window_size(*size)
            return
        phone = size == PHONE
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1 + phone, "mobile": phone}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})

    def open(self, address, size=LAPTOP):
        self.driver.get("about:blank")
        self.resize(size)
        self.driver.get(address if isinstance(address, str) else address.as_uri())
        self.settle()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (outcome := condition()):
            assert time.monotonic() < deadline, self.script("return document.body.innerText")
            time.sleep(0.03)
        return outcome

    def settle(self):
        """Until nothing is computed any more, and that has been drawn."""
        self.until(lambda: self.script("return document.querySelector('[aria-busy=false]')"))
        self.until(lambda: not self.script("return document.querySelector('[aria-busy=true]')"))
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.find(selector).text

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def press(self, selector, *keys):
        self.find(selector).send_keys(*keys)
        self.settle()

    def keys(self, *keys):
        """To whatever has the focus."""
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def tab_to(self, selector):
        for _ in range(60):
            if self.script("return document.activeElement.matches(arguments[0])", selector):
                return
            webdriver.ActionChains(self.driver).send_keys(Keys.TAB).perform()
        raise AssertionError(f"Tab does not reach {selector}")

    def type(self, path, text):
        field = f'[data-path="{path}"] [type=text]'
        self.find(field).send_keys(Keys.CONTROL, "a")
        self.press(field, text, Keys.ENTER)

    def place(self, selector, across, down):
        """Of a point that lies these shares of the way over an element."""
        box = self.script("return arguments[0].getBoundingClientRect().toJSON()", self.find(selector))
        return {"x": round(box["x"] + across * box["width"]), "y": round(box["y"] + down * box["height"])}

    def act(self, *sources):
        self.driver.execute("actions", {"actions": sources})
        self.settle()

    def drag(self, selector, *paths, by="mouse"):
        """Each path is a pointer's, and lists its places. One place alone is a click or a tap."""
        sources = []
        for index, path in enumerate(paths):
            moves = [{"type": "pointerMove", "duration": 30, **self.place(selector, *at)} for at in path]
            steps = [
                moves[0],
                {"type": "pointerDown", "button": 0},
                *moves[1:],
                {"type": "pointerUp", "button": 0},
            ]
            sources.append(
                {
                    "type": "pointer",
                    "id": f"{by} {index}",
                    "parameters": {"pointerType": by},
                    "actions": steps,
                }
            )
        self.act(*sources)

    def scroll(self, selector, at, pixels):
        step = {"type": "scroll", "deltaX": 0, "deltaY": pixels, **self.place(selector, *at)}
        self.act({"type": "wheel", "id": "wheel", "actions": [step]})

    def download(self, kind):
        """The file of "png", "csv" or "scene". It lasts until the next download."""
        for old in self.downloads.iterdir():
            old.unlink()
        self.click(f"#save-{kind}")

        def whole_file():
            files = list(self.downloads.iterdir())
            return (
                len(files) == 1
                and files[0].suffix in (".png", ".csv", ".json")
                and files[0].stat().st_size
                and files[0]
            )

        assert self.text("#message") == ""
        return self.until(whole_file)

    def drawing(self, canvas):
        return self.script("return arguments[0].toDataURL()", self.find(canvas))

    def complaints(self):
        """Errors of scripts, and requests that the page's policy has refused. Only Chromium tells them."""
        return [entry["message"] for entry in self.driver.get_log("browser")] if BROWSER == "chromium" else []
