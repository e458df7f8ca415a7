"""Drives a page in headless Chromium over its debugging pipe, with no other package.

Usage: browser.py PAGE < STEPS. Each line of STEPS is one of

    do EXPRESSION      evaluates JavaScript in the page
    check EXPRESSION   the same, and fails unless it yields true
    print EXPRESSION   the same, and prints what it yields
    click EXPRESSION   clicks the mouse at the {x, y} that it yields
    dark               prefers the dark colour scheme from here on
    size WIDTH HEIGHT  resizes the window
    shot FILE          saves the window as a PNG

It also fails if the page throws, logs an error, opens a dialog or requests anything.
"""

import base64
import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
from typing import Any

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --remote-debugging-pipe""".split()
FAULTS = ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening")


class Browser:
    def __init__(self, profile: str, page: str) -> None:
        flags = [*FLAGS, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # Chromium reads commands from descriptor 3 and answers on 4.
        launcher = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        self.process = subprocess.Popen(
            ["sh", "-c", launcher, "sh", shutil.which("chromium") or "chromium", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.url = pathlib.Path(page).resolve().as_uri()
        self.unread = b""
        self.session: dict[str, str] = {}
        self.loaded = False

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            if not more:
                sys.exit("Chromium ended early")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        url = message.get("params", {}).get("request", {}).get("url", self.url)
        foreign = url != self.url and not url.startswith("data:")
        if message.get("method") in FAULTS or "error" in message or foreign:
            sys.exit(f"the page failed: {message}")
        self.loaded = self.loaded or message.get("method") == "Page.loadEventFired"
        return message

    def call(self, method: str, **parameters: Any) -> dict[str, Any]:
        command = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (message := self.receive()):
            pass
        return message["result"]

    def open(self) -> None:
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.step("size", "1280 900")
        self.loaded = False
        self.call("Page.navigate", url=self.url)
        while not self.loaded:
            self.receive()

    def evaluate(self, expression: str) -> Any:
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            sys.exit(f"{expression}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def step(self, verb: str, rest: str) -> None:
        if verb == "do":
            self.evaluate(f"{{ {rest}; }} null")
        elif verb == "check":
            if self.evaluate(rest) is not True:
                sys.exit(f"not true: {rest}")
        elif verb == "print":
            print(self.evaluate(rest))
        elif verb == "click":
            point = self.evaluate(rest)
            for kind in ("mousePressed", "mouseReleased", "mouseMoved"):
                self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)
        elif verb == "dark":
            scheme = {"name": "prefers-color-scheme", "value": "dark"}
            self.call("Emulation.setEmulatedMedia", features=[scheme])
        elif verb == "size":
            width, height = map(int, rest.split())
            metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            self.call("Emulation.setDeviceMetricsOverride", **metrics)
        elif verb == "shot":
            self.evaluate("new Promise((done) => requestAnimationFrame(done))")
            picture = self.call("Page.captureScreenshot")["data"]
            pathlib.Path(rest).write_bytes(base64.b64decode(picture))
        else:
            sys.exit(f"unknown step: {verb}")

    def close(self) -> None:
        self.process.stdin.close()  # Chromium quits when its pipe does.
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile, sys.argv[1])
        try:
            browser.open()
            for line in sys.stdin:
                verb, _, rest = line.strip().partition(" ")
                browser.step(verb, rest)
        finally:
            browser.close()


if __name__ == "__main__":
    main()
