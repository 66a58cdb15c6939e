"""Chromium and stock Firefox at a phone's size, behind the same few methods.

Playwright drives only a Firefox of its own making, so Debian's is driven through Marionette.
Elements are named by CSS selectors. A script is the source of a function, which gets `argument`.
"""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from support import need, program

WIDTH, HEIGHT = 360, 740
QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.search.update": False,
    "browser.startup.page": 0,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,  # for whatever the others miss
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}
_NOTE_ERRORS = """() => {
  window.trouble = [];
  addEventListener("error", (event) => trouble.push(event.message));
  addEventListener("securitypolicyviolation", (event) => trouble.push(event.violatedDirective));
}"""


def wait_for(condition, seconds=20):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


class Chromium:
    """`trouble` gathers script errors, dialogs, and requests for anything beyond a file."""

    def __init__(self, context):
        self.context, self.trouble = context, []
        self.new_tab()

    def new_tab(self):
        self.tab = page = self.context.new_page()
        page.set_default_timeout(10_000)
        page.on("pageerror", self.trouble.append)
        page.on("console", lambda line: line.type == "error" and self.trouble.append(line.text))
        page.on("dialog", self._answer)
        page.on("request", self._note)

    def _answer(self, dialog):
        if dialog.type != "beforeunload":
            self.trouble.append(dialog.message)
        dialog.accept()

    def _note(self, request):
        if not request.url.startswith(("file:", "blob:")):
            self.trouble.append(request.url)

    def switch_to(self, tab):
        self.tab = tab

    def close_tab(self, then):
        self.tab.close()
        self.switch_to(then)

    def open(self, path):
        self.tab.goto(Path(path).resolve().as_uri())

    def reload(self):
        self.tab.reload()

    def run(self, script, argument=None):
        # As one text, since Playwright is slow to pass many small values.
        wrapped = f"(text) => JSON.stringify(({script})(JSON.parse(text)) ?? null)"
        return json.loads(self.tab.evaluate(wrapped, json.dumps(argument)))

    def click(self, selector):
        # By its place on the screen. Playwright's own click first waits for several frames.
        place = """(selector) => {
          const target = document.querySelector(selector);
          target.scrollIntoView({block: "center"});
          const {x, y, width, height} = target.getBoundingClientRect();
          const middle = [x + width / 2, y + height / 2];
          return target.contains(document.elementFromPoint(...middle)) && middle;
        }"""
        middle = self.run(place, selector)
        assert middle, f"{selector} is hidden or covered"
        self.tab.mouse.click(*middle)

    def type(self, selector, text):
        """In place of what the box holds."""
        self.click(selector)
        self.tab.keyboard.press("ControlOrMeta+a")
        self.tab.keyboard.type(text) if text else self.tab.keyboard.press("Backspace")

    def select(self, selector, value):
        self.tab.select_option(selector, value)

    def download(self, selector):
        """The name and content of the file that a click saves."""
        with self.tab.expect_download() as started:
            self.click(selector)
        return started.value.suggested_filename, Path(started.value.path()).read_bytes()

    def screenshot(self, path):
        self.tab.screenshot(path=path)


class Firefox:
    """As `Chromium`. Its `trouble` has the script errors that follow a page's loading."""

    def __init__(self, marionette, downloads):
        self.marionette, self.downloads, self._trouble = marionette, downloads, []

    @property
    def trouble(self):
        self._gather_trouble()
        return self._trouble

    def _gather_trouble(self):
        self._trouble += self.run("() => window.trouble?.splice(0) ?? []")

    @property
    def tab(self):
        return self.marionette.current_window_handle

    def new_tab(self):
        self.switch_to(self.marionette.open("tab", focus=True)["handle"])

    def switch_to(self, tab):
        self._gather_trouble()
        self.marionette.switch_to_window(tab)

    def close_tab(self, then):
        self._gather_trouble()
        self.marionette.close()
        self.marionette.switch_to_window(then)

    def open(self, path):
        self._gather_trouble()
        self.marionette.navigate(Path(path).resolve().as_uri())
        self.run(_NOTE_ERRORS)

    def reload(self):
        self._gather_trouble()
        self.marionette.refresh()
        self.run(_NOTE_ERRORS)

    def run(self, script, argument=None):
        wrapped = f"return JSON.stringify(({script})(JSON.parse(arguments[0])) ?? null)"
        text = self.marionette.execute_script(wrapped, [json.dumps(argument)], sandbox=None)
        return json.loads(text)

    def _find(self, selector):
        find = """const target = document.querySelector(arguments[0]);
          target.scrollIntoView({block: "center"});
          return target;"""
        return self.marionette.execute_script(find, [selector])

    def click(self, selector):
        self._find(selector).click()

    def type(self, selector, text):
        control, backspace = "\ue009", "\ue003"
        box = self._find(selector)
        box.send_keys(f"{control}a")
        box.send_keys(text or backspace)

    def select(self, selector, value):
        self.click(f'{selector} [value="{value}"]')

    def download(self, selector):
        self.click(selector)

        def whole_file():
            files = list(self.downloads.iterdir())
            return (
                len(files) == 1 and files[0].suffix != ".part" and files[0].read_bytes() and files
            )

        (file,) = wait_for(whole_file)
        content = file.read_bytes()
        file.unlink()
        return file.name, content

    def screenshot(self, path):
        Path(path).write_bytes(self.marionette.screenshot(format="binary", full=False))


@contextmanager
def chromium(*flags):
    """A new Chromium, with nothing stored."""
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*QUIET_CHROMIUM, *flags])
        yield Chromium(browser.new_context(viewport={"width": WIDTH, "height": HEIGHT}))


@contextmanager
def firefox(folder, preferences=None):
    """A new Firefox, whose profile and downloads are in the folder."""
    from marionette_driver.marionette import Marionette

    path = need(shutil.which("firefox-esr") or shutil.which("firefox"), "firefox-esr")
    profile, downloads = _profile(Path(folder).resolve(), preferences or {})
    command = [path, "--headless", "--marionette", "--no-remote", "--profile", profile]
    environment = {**os.environ, "HOME": str(profile), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    silent = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdout=silent, stderr=silent) as process:
        try:
            announced = profile / "MarionetteActivePort"
            port = wait_for(lambda: announced.exists() and announced.read_text(), 60)
            marionette = Marionette("127.0.0.1", int(port))
            marionette.start_session()
            marionette.set_window_rect(width=WIDTH, height=HEIGHT)
            yield Firefox(marionette, downloads)
            marionette.delete_session()
        finally:
            process.terminate()


def _profile(folder, preferences):
    profile, downloads = folder / "profile", folder / "downloads"
    (profile / "chrome").mkdir(parents=True)
    downloads.mkdir()
    # With its toolbars, a window cannot be as narrow as a phone.
    (profile / "chrome" / "userChrome.css").write_text(
        ":root { min-width: 0 !important; } #navigator-toolbox { display: none !important; }"
    )
    settings = {
        **_QUIET_FIREFOX,
        "browser.download.alwaysOpenPanel": False,
        "browser.download.dir": str(downloads),
        "browser.download.folderList": 2,
        "marionette.port": 0,  # any that is free
        "security.fileuri.strict_origin_policy": True,  # as users have it; Marionette turns it off
        "toolkit.legacyUserProfileCustomizations.stylesheets": True,
        **preferences,
    }
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items()]
    (profile / "user.js").write_text("".join(lines))
    return profile, downloads
