"""Drives the real window on an Xvfb screen with xdotool, and follows it through --log."""

import contextlib
import ctypes
import json
import os
import subprocess
import time

import numpy as np
from conftest import PROGRAM
from PIL import ImageGrab

SIZE = (1024, 768)
PATIENCE_SECONDS = 120


@contextlib.contextmanager
def xvfb():
    """Yields the name of a new display."""
    reader, writer = os.pipe()
    screen = f"{SIZE[0]}x{SIZE[1]}x24"
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", screen, "-nolisten", "tcp", "-noreset"]
    server = subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL)
    os.close(writer)
    try:
        with os.fdopen(reader) as numbers:
            yield ":" + numbers.readline().strip()
    finally:
        server.terminate()
        server.wait()


class Window:
    """The window fills the screen, so that its pixels are the screen's."""

    def __init__(self, display, folder, arguments, launcher=(), size=SIZE):
        self.display = display
        self.env = {**os.environ, "DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        self.env["XDG_CACHE_HOME"] = str(folder / "cache")
        self.env["MESA_SHADER_CACHE_DIR"] = str(folder.parent / "shaders")
        log = folder / "frames.log"
        log.write_bytes(b"")
        self.log = log.open("rb")
        self.frames, self.state, self.unread = 0, None, b""
        self.xdotool("mousemove", 0, 0)
        options = ["--log", log, "--size", "{}x{}".format(*size)]
        command = [*launcher, PROGRAM, "view", *map(str, [*arguments, *options])]
        self.process = subprocess.Popen(command, cwd=folder, env=self.env, stderr=subprocess.PIPE, text=True)

    def focus(self):
        self.wait(lambda state: True)
        self.id = self.xdotool("search", "--sync", "--onlyvisible", "--name", "qfringe$").split()[0]
        self.xdotool("windowfocus", "--sync", self.id)

    def close(self):
        if self.process.poll() is None:
            self.process.terminate()
        errors = self.process.communicate(timeout=PATIENCE_SECONDS)[1]
        self.log.close()
        assert self.process.returncode in (0, 130) or "mpirun" in self.process.args, errors

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        done = subprocess.run(
            command, env=self.env, check=True, capture_output=True, timeout=PATIENCE_SECONDS
        )
        return done.stdout.decode()

    def read(self):
        *lines, self.unread = (self.unread + self.log.read()).split(b"\n")
        self.frames += len(lines)
        self.history = [json.loads(line.decode(errors="replace")) for line in lines]
        self.state = self.history[-1] if lines else self.state

    def wait(self, condition, seen=None):
        """The first newest frame that meets the condition. `seen` collects every frame on the way."""
        end = time.monotonic() + PATIENCE_SECONDS
        while True:
            self.read()
            if seen is not None:
                seen += self.history
            if self.state and condition(self.state):
                return self.state
            assert self.process.poll() is None, self.process.stderr.read()
            assert time.monotonic() < end, {**self.state, "targets": list(self.state["targets"])}
            time.sleep(0.02)

    def settle(self, condition=lambda state: True, seen=None):
        return self.wait(lambda state: state["settled"] and condition(state), seen)

    def place(self, target, across=0.5, down=0.5):
        x, y, width, height = self.wait(lambda state: target in state["targets"])["targets"][target]
        return int(x + across * width), int(y + down * height)

    def point(self, target, across=0.5, down=0.5):
        self.xdotool("mousemove", *self.place(target, across, down))

    def click(self, target, across=0.5, down=0.5, button=1):
        self.xdotool("mousemove", *self.place(target, across, down), "click", button)

    def drag(self, start, end):
        self.xdotool("mousemove", *start, "mousedown", 1, "mousemove", *end, "mouseup", 1)

    def choose(self, menu, item):
        self.click(menu)
        self.click(f"{menu}:{item}")

    def key(self, *keys):
        self.xdotool("key", *keys)

    def enter(self, text):
        self.xdotool("type", "--", text)
        self.key("Return")

    def pixels(self, target=None):
        """As rows of RGB."""
        screen = np.asarray(ImageGrab.grab(xdisplay=self.display).convert("RGB"))
        x, y, width, height = self.state["targets"][target] if target else (0, 0, *screen.shape[1::-1])
        return screen[int(y) : int(y + height), int(x) : int(x + width)]

    def drop(self, path):
        Desktop(self.display, int(self.id)).drop(path.as_uri().encode() + b"\r\n")

    def press_close_button(self):
        Desktop(self.display, int(self.id)).ask_to_close()


class Desktop:
    """What xdotool cannot do: a file manager's side of drag and drop, and a window manager's close button."""

    CLIENT_MESSAGE, SELECTION_REQUEST, SELECTION_NOTIFY = 33, 30, 31

    def __init__(self, display, target):
        self.x11 = ctypes.CDLL("libX11.so.6")
        self.target = target
        self.x11.XOpenDisplay.restype = ctypes.c_long
        self.connection = self.x11.XOpenDisplay(display.encode())
        self.own = self.call("XCreateSimpleWindow", self.call("XDefaultRootWindow"), 0, 0, 1, 1, 0, 0, 0)

    def call(self, name, *arguments):
        words = [
            ctypes.c_long(each) if isinstance(each, int) else each for each in (self.connection, *arguments)
        ]
        return getattr(self.x11, name)(*words)

    def atom(self, name):
        return self.call("XInternAtom", name.encode(), 0)

    def send(self, kind, *fields):
        """Every field of these events takes the room of a long."""
        self.call("XSendEvent", self.target, 0, 0, (ctypes.c_long * 24)(kind, 0, 0, 0, *fields))

    def ask_to_close(self):
        self.send(
            self.CLIENT_MESSAGE, self.target, self.atom("WM_PROTOCOLS"), 32, self.atom("WM_DELETE_WINDOW")
        )
        self.call("XCloseDisplay")

    def drop(self, uris):
        uri_list, selection = self.atom("text/uri-list"), self.atom("XdndSelection")
        self.call("XSetSelectionOwner", selection, self.own, 0)
        for name, *data in [("XdndEnter", 5 << 24, uri_list), ("XdndDrop", 0, 0)]:
            self.send(self.CLIENT_MESSAGE, self.target, self.atom(name), 32, self.own, *data)
        request = (ctypes.c_long * 24)()
        while request[0] & 0xFF != self.SELECTION_REQUEST:
            self.call("XNextEvent", request)
        requestor, destination = request[5], request[8]
        self.call("XChangeProperty", requestor, destination, uri_list, 8, 0, uris, len(uris))
        self.send(self.SELECTION_NOTIFY, requestor, selection, uri_list, destination)
        while request[0] & 0xFF != self.CLIENT_MESSAGE:  # XdndFinished
            self.call("XNextEvent", request)
        self.call("XCloseDisplay")
