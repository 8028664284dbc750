"""Times a live page's sliders in headless Chromium on two cores, and fails where it misses a target.

Usage: /usr/bin/python3 scripts/bench-page.py [PROGRAM]
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

TIMED_MOVES, MOVES_FOR_MEMORY, WARMING_MOVES = 30, 1000, 200
FIRST_PICTURE_MS, FINISHED_MS, MEMORY_GROWTH = 50, 500, 1.1

# Moves the first slider about its own value, each time once the last move's picture is drawn.
MOVE = """
const [moves, toTheEnd, reply] = arguments;
const drawn = (wanted) => new Promise((done) => addEventListener("qfringe-drawn", function hear({ detail }) {
  if (!wanted(detail)) return;
  removeEventListener("qfringe-drawn", hear);
  done(window.last = { ...detail, at: performance.now() });
}));
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const tasks = [], first = [], finished = [];
const note = (task) => tasks.push(task.duration);
const observer = new PerformanceObserver((list) => list.getEntries().forEach(note));
observer.observe({ type: "longtask", buffered: !window.count }); // the first time, since the page opened
(async () => {
  while (!document.querySelector("#stage[aria-busy=false]")) await pause(50);
  const track = document.querySelector("#knobs-first [type=range]");
  window.middle ??= track.valueAsNumber;
  for (let move = 0; move < moves; move++) {
    const before = window.last?.job ?? 1;
    if (toTheEnd) await pause(100 + 17 * Math.random());
    track.value = middle + 1 + (window.count = (window.count ?? 0) + 1) % 20 - 10;
    const start = performance.now();
    track.dispatchEvent(new Event("input"));
    first.push((await drawn(({ job }) => job > before)).at - start);
    if (toTheEnd) finished.push((last.done < 1 ? await drawn(({ done }) => done === 1) : last).at - start);
  }
  observer.disconnect();
  reply({ first, finished, tasks, engineBytes: last.memoryBytes });
})();
"""


def start_browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    for argument in ["--headless=new", "--no-sandbox", "--disable-gpu", "--window-size=1366,768"]:
        options.add_argument(argument)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    browser.set_script_timeout(600)
    browser.execute_cdp_cmd("Emulation.setHardwareConcurrencyOverride", {"hardwareConcurrency": 2})
    time.sleep(3)  # the browser's own start would share the two cores with the page's
    return browser


def megabytes_after(browser: webdriver.Chrome, moves: int) -> tuple[float, dict[str, Any]]:
    """The memory of the keeper's and the solvers' engines, and the page's own heap."""
    moved = browser.execute_async_script(MOVE, moves, False)
    browser.execute_cdp_cmd("HeapProfiler.collectGarbage", {})
    return (
        moved["engineBytes"] + browser.execute_cdp_cmd("Runtime.getHeapUsage", {})["usedSize"]
    ) / 1e6, moved


def report(line: str, met: bool) -> bool:
    print(line if met else f"{line}: MISSED", flush=True)
    return met


def report_times(name: str, times: list[float], target: float) -> bool:
    middle = statistics.median(times)
    return report(
        f"{name}: median {middle:.0f} ms, from {min(times):.0f} to {max(times):.0f}", middle <= target
    )


def measure(browser: webdriver.Chrome, page: Path) -> bool:
    print(f"Chromium {browser.capabilities['browserVersion']}, a file of {page.stat().st_size / 1e6:.2f} MB")
    browser.get(page.as_uri())
    timed = browser.execute_async_script(MOVE, TIMED_MOVES, True)
    met = report_times("first picture, from rest", timed["first"], FIRST_PICTURE_MS)
    met &= report_times("finished", timed["finished"], FINISHED_MS)
    before, _ = megabytes_after(browser, WARMING_MOVES)
    after, dragged = megabytes_after(browser, MOVES_FOR_MEMORY)
    met &= report_times("first picture, in a drag", dragged["first"], FIRST_PICTURE_MS)
    tasks = timed["tasks"] + dragged["tasks"]
    met &= report(f"tasks of 50 ms or more on the page's thread: {len(tasks)}", not tasks)
    memory = f"memory: {before:.1f} MB, and {after:.1f} MB after {MOVES_FOR_MEMORY} moves"
    return report(memory, after <= MEMORY_GROWTH * before) and met


def main() -> int:
    program = sys.argv[1] if sys.argv[1:] else str(Path(__file__).parents[1] / "build" / "qfringe")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "dephasing.html")
        subprocess.run([program, "run", "dephasing", "--quiet", "-o", page], check=True)
        with start_browser() as browser:
            return 0 if measure(browser, page) else 1


if __name__ == "__main__":
    sys.exit(main())
