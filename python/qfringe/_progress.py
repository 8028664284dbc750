"""Progress on standard error, and the way back for an exception that is raised while the library computes."""

import math
import sys
import time
from collections.abc import Callable, Generator

_BAR_WIDTH = 30
_QUIET_SECONDS, _LOG_SECONDS = 2, 10


class Bar:
    """Shows nothing of quick work. It is redrawn in place, but a log gets a line now and then."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._next_after: float = _QUIET_SECONDS
        self._width = 0  # of what is to be wiped

    def __call__(self, done: float) -> None:
        seconds = time.monotonic() - self._started
        if seconds < self._next_after or sys.stderr is None:
            return
        timing = f"{math.ceil(seconds * (1 - done) / done)} s left" if done else f"{seconds:.0f} s so far"
        line = f"[{'#' * int(done * _BAR_WIDTH):-<{_BAR_WIDTH}}] {math.floor(100 * done)}%, {timing}"
        if sys.stderr.isatty() or "ipykernel" in sys.modules:
            self._width = max(self._width, len(line))
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
        else:
            self._next_after = seconds + _LOG_SECONDS
            print(line, file=sys.stderr, flush=True)

    def wipe(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)


class Watcher:
    """Passes the library's reports to `listener`, and cancels the work at the first exception."""

    def __init__(self) -> None:
        self.listener: Callable[[float], object] | None = None
        self.exception: BaseException | None = None

    def start(self) -> Callable[[float], int]:
        """The callback, which serves until it has caught an exception.

        Ctrl-C is raised as soon as any Python code runs. In a function that would be before its `try`, and
        ctypes would swallow it. A generator resumes inside its `try`.
        """
        reports = self._listen()
        next(reports)
        return reports.send

    def _listen(self) -> Generator[int, float, None]:
        try:
            while True:
                done = yield 0
                if self.listener:
                    self.listener(done)
        except GeneratorExit:
            return
        except BaseException as exception:
            self.exception = exception
        yield 1
