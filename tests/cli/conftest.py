import os
from importlib import import_module
from pathlib import Path

import pytest
from program import BUILD, Program


@pytest.fixture
def gpudyno(tmp_path):
    return Program(BUILD / "gpudyno", tmp_path)


@pytest.fixture(scope="session")
def devices(tmp_path_factory):
    return Program(BUILD / "gpudyno", tmp_path_factory.getbasetemp()).result("devices")["devices"]


@pytest.fixture(params=["cpu", "cuda:0", "opencl:0"])
def device(request, devices):
    """The first device of each back end."""
    if request.param not in [found["id"] for found in devices]:
        pytest.skip(f"this machine has no {request.param}")
    return request.param


@pytest.fixture(scope="session")
def browser():
    debians = Path("/usr/lib/chromium/chromium")
    required = "GPUDYNO_REQUIRE_BROWSER" in os.environ
    api = (import_module if required else pytest.importorskip)("playwright.sync_api")
    with api.sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(
                executable_path=debians if debians.exists() else None
            )
        except api.Error as error:
            if required or debians.exists():
                raise
            pytest.skip(f"Chromium does not start: {error.message.splitlines()[0]}")
        yield chromium
        chromium.close()


INKED_CANVASES = """() => [...document.querySelectorAll('canvas')]
    .filter((canvas) => canvas.checkVisibility())
    .map((canvas) => canvas.width > 0 && canvas.getContext('2d')
        .getImageData(0, 0, canvas.width, canvas.height).data.some((byte) => byte > 0))"""


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens a file of the scratch folder, and returns Playwright's Page. The test fails if the page
    logs an error, opens a dialog, asks for another file, leaves a canvas blank or is too wide."""
    context = browser.new_context(offline=True)
    complaints = []

    def open_file(name, width=1200):
        address = (tmp_path / name).as_uri()
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda asked: asked.url == address or complaints.append(asked.url))
        page.goto(address)
        page.evaluate("new Promise(requestAnimationFrame)")
        assert complaints == []
        assert all(page.evaluate(INKED_CANVASES))
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_file
    context.close()
    assert complaints == []
