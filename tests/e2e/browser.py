"""Headless Chromium, driven by its DevTools protocol over a pair of pipes."""

import base64
import itertools
import json
import os
import select
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any

_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_FLAGS = (
    "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--disable-dev-shm-usage", "--disable-smooth-scrolling", "--hide-scrollbars",
    # The full browser calls its makers despite the flags above.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # Its sandbox does not start for root. Other users keep that protection.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
)
_TIMEOUT = 120
_KEY_CODES = {
    "Tab": 9, "Enter": 13, "Escape": 27,
    "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40,
}
_SHIFT = 8


class BrowserError(Exception):
    pass


class Browser:
    """One tab. `requests` and `complaints` are those since its page was opened."""

    def __init__(self, directory: Path) -> None:
        program = next((path for name in _PROGRAMS if (path := shutil.which(name))), None)
        if not program:
            raise BrowserError(f"none of {', '.join(_PROGRAMS)} is on PATH")
        flags = [*_FLAGS, f"--user-data-dir={directory}/profile"]
        self._log = directory / "browser.log"
        # It wants the pipes as descriptors 3 and 4.
        with open(self._log, "w") as log:
            self._process = subprocess.Popen(
                ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", program, *flags],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, bufsize=0,
                env={"PATH": os.environ["PATH"], "HOME": str(directory)}, start_new_session=True,
            )
        self._ids = itertools.count(1)
        self._unread = b""
        self._session: dict[str, str] = {}
        self._loaded: set[str] = set()
        self.requests: list[str] = []
        self.complaints: list[str] = []
        tab = self.call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self.call("Target.attachToTarget", targetId=tab, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *exception: object) -> None:
        with self._process:
            os.killpg(self._process.pid, signal.SIGKILL)

    def _receive(self) -> dict[str, Any]:
        assert self._process.stdout
        while b"\0" not in self._unread:
            is_ready = select.select([self._process.stdout], [], [], _TIMEOUT)[0]
            more = is_ready and self._process.stdout.read(1 << 20)
            if not more:
                raise BrowserError(f"the browser does not answer:\n{self._log.read_text()}")
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        event = message.get("method")
        if event == "Page.lifecycleEvent" and message["params"]["name"] == "load":
            self._loaded.add(message["params"]["loaderId"])
        elif event == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        elif event in ("Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded"):
            self.complaints.append(json.dumps(message["params"]))
        return message

    def call(self, method: str, **params: object) -> dict[str, Any]:
        assert self._process.stdin
        number = next(self._ids)
        request = {"id": number, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (answer := self._receive()).get("id") != number:
            pass
        if "error" in answer:
            raise BrowserError(f"{method}: {answer['error']}")
        return dict(answer["result"])

    def value(self, expression: str) -> Any:
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise BrowserError(f"{expression}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def settle(self) -> float:
        """Waits for a frame to be drawn. Returns the seconds since the page began to load."""
        return float(self.value(
            "new Promise((done) => requestAnimationFrame("
            "() => setTimeout(() => done(performance.now() / 1000))))"
        ))

    def resize(self, width: int, height: int = 900) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def prefer(self, scheme: str) -> None:
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)

    def open(self, path: Path, width: int = 1280, scheme: str = "light") -> float:
        """Returns the seconds until the whole report was on the screen."""
        self.resize(width)
        self.prefer(scheme)
        self.requests.clear()
        self.complaints.clear()
        # On a busy machine, the page before this one may be the first to say that it has loaded.
        loader = self.call("Page.navigate", url=path.as_uri())["loaderId"]
        while loader not in self._loaded:
            self._receive()
        if not self.value("'ready' in document.documentElement.dataset"):
            raise BrowserError(f"{path} did not get ready: {self.complaints}")
        return self.settle()

    def press(self, *keys: str) -> None:
        """Each is a letter or a key's name, perhaps after "Shift+"."""
        for key in keys:
            name = key.removeprefix("Shift+")
            text = {"Enter": "\r"}.get(name, name if len(name) == 1 else "")
            event = {"key": name, "windowsVirtualKeyCode": _KEY_CODES.get(name, 0),
                     "modifiers": _SHIFT * (name != key)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def mouse(self, action: str, x: float, y: float, **more: object) -> None:
        """`action` is Moved, Pressed, Released or Wheel."""
        self.call("Input.dispatchMouseEvent", type=f"mouse{action}", x=x, y=y, **more)

    def screenshot(self, left: float, top: float, width: float, height: float) -> bytes:
        clip = {"x": left, "y": top, "width": width, "height": height, "scale": 1}
        return base64.b64decode(self.call("Page.captureScreenshot", clip=clip)["data"])
