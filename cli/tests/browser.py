"""Opens the reports in headless Chromium. It is not named test_*, as only .ci installs Chromium."""

import json
import os
import subprocess
import unittest

from support import EXAMPLE
from test_compare import GOOD_VENDOR, HOSTILE, CompareTest, faulty, planted


class Chromium:
    """One page, driven through the DevTools protocol on the descriptors 3 and 4."""

    def __init__(self, profile):
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        flags += ["--remote-debugging-pipe", f"--user-data-dir={profile}"]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ["Page", "Network", "Log"]:
            self.call(domain + ".enable")

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.communicate()

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.process.stdout.fileno(), 1 << 16)
            assert more, "Chromium has stopped"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **parameters):
        request = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in self.receive():
            pass
        return self.events[-1]["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, width):
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.heard("Page.loadEventFired"):
            self.receive()

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"][
            "value"
        ]

    def each(self, selector, expression="e.textContent"):
        return self.value(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})"
        )


class Pages(CompareTest):
    def setUp(self):
        super().setUp()
        self.browser = Chromium(self.folder / "profile")
        self.addCleanup(self.browser.close)

    def open(self, name, verdict):
        """Checks what every page must do, on a phone and on a desk."""
        browser, path = self.browser, self.folder / name
        for width in [420, 1100]:
            browser.open(path, width)
            requests = browser.heard("Network.requestWillBeSent")
            self.assertEqual([each["request"]["url"] for each in requests], [path.as_uri()])
            self.assertEqual(browser.heard("Log.entryAdded"), [])
            self.assertEqual(browser.each("script, img, b, iframe, link"), [])
            self.assertEqual(browser.value("document.body.innerText").splitlines()[0], verdict)
            self.assertLessEqual(browser.value("document.documentElement.scrollWidth"), width)

    def test_a_fault_in_a_hostile_name(self):
        self.compare(*self.rounding_model(HOSTILE), "--vendor", planted("rescale-rounds-once"))
        self.open("out/report.html", "Not compliant")
        header = self.browser.each("header")[0]
        for words in ["RESCALE", HOSTILE, "rescale-rounds-once", "off by one"]:
            self.assertIn(words, header)
        self.assertIn(HOSTILE, self.browser.each("circle.faulty title")[0])
        self.assertIn("tosa.rescale", "".join(self.browser.each("pre")))

    def test_the_figures_show_where_the_fault_is(self):
        self.compare(EXAMPLE, "--vendor", faulty("bias-of-channel-2:CONV2D"))
        self.open("out/report.html", "Not compliant")
        drawn = "e.getBBox().height > 20 && e.ariaLabel"
        self.assertEqual(
            self.browser.each("figure svg", drawn),
            [
                "Error along the network",
                "Heat map by position",
                "Heat map by channel",
                "Histogram of the errors",
            ],
        )
        self.assertEqual(len(self.browser.each("[aria-label^=Error] circle")), 8)
        self.assertEqual(len(self.browser.each("[aria-label$=position] .faulty")), 14 * 14)
        self.assertEqual(
            self.browser.each("[aria-label$=channel] .faulty"), ["channel 2: 196 wrong"]
        )
        tall = "e.getBBox().height > 0 ? e.textContent : ''"
        bars = "".join(self.browser.each("[aria-label^=Histogram] .faulty", tall))
        self.assertEqual(bars, "+256: 0 pass, and 196 fail")

    def test_several_faults_and_none(self):
        self.compare(EXAMPLE, "--vendor", faulty("bias-of-channel-2:CONV2D,reject:ARGMAX"), "--all")
        self.open("out/report.html", "Not compliant")
        self.assertIn("<b>no ARGMAX here</b>", self.browser.value("document.body.innerText"))
        self.compare(EXAMPLE, "--vendor", GOOD_VENDOR, code=0)
        self.open("out/report.html", "Compliant")

    def test_a_suite(self):
        self.assay("golden", *self.rounding_model(HOSTILE), "-o", "suite/<img src=x>")
        self.assay("golden", *self.loop_model(), "-o", "suite/loop")
        self.assay(
            "suite", "suite", "--vendor", faulty("reject:RESCALE"), "--html", "s.html", code=4
        )
        self.open("s.html", "Not compliant")
        self.assertEqual(self.browser.each(".headline"), ["1 of 2 tests failed"])
        self.assertEqual(self.browser.each("details td")[0], "<img src=x>")
        self.assertIn("assay compare 'suite/<img src=x>' --vendor", self.browser.each("pre")[0])


if __name__ == "__main__":
    unittest.main()
