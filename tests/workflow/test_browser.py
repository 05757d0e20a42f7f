"""Reports and the MLflow UI, in a real browser."""

import os
import shutil
import signal
import socket
import subprocess
import time

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
HOSTILE = "<img src=x onerror=document.title='ran'>"
TARGET = "results/network_mine"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")


@pytest.fixture(scope="module")
def built(tmp_path_factory, make_study):
    study = make_study(tmp_path_factory.mktemp("study"))
    network = (study.root / "resources/example_network.csv").read_text().replace("road", HOSTILE)
    (study.folder / "mine.csv").write_text(network)
    study.config["networks"] = {"mine": {"files": ["mine.csv"]}}
    study.run(TARGET)
    return study


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)
        opened = browser.new_page(viewport={"width": 1600, "height": 700})
        opened.set_default_timeout(120_000)
        yield opened


def test_a_report_stands_alone_and_names_stay_text(built, page, tmp_path):
    mailed = shutil.copy(built.folder / TARGET / "report.html", tmp_path)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.set_viewport_size({"width": 800, "height": 700})
    page.goto(f"file://{mailed}")
    assert f"faster than its best layer, {HOSTILE}" in page.inner_text(".finding")
    assert page.title() == "mine" and [x for x in requested if x[:5] != "data:"] == [page.url]
    widths = page.eval_on_selector_all("img", "all => all.map(x => x.naturalWidth && x.width)")
    assert widths and all(700 < width <= 800 for width in widths)
    assert all(len(caption) > 50 for caption in page.locator("figcaption").all_inner_texts())
    assert page.evaluate("document.documentElement.scrollWidth") <= 800


def test_snakemakes_report_gives_the_finding_and_the_whole_figure(built, page):
    built.run(TARGET, "--report", "all.html")
    page.goto(f"file://{built.folder}/all.html")
    page.get_by_text(f"faster than its best layer, {HOSTILE}").wait_for()
    (caption,) = built.json(f"{TARGET}/finding.json")["captions"].values()
    assert caption[:20] in page.evaluate("Object.values(results)[0].caption")
    page.evaluate("app.setView({content: 'img', contentPath: Object.values(results)[0].data_uri})")
    box = page.locator(".overflow-auto img[src^='data:image/png']").bounding_box()
    assert box["y"] >= 0 and 500 < box["y"] + box["height"] <= 700


def test_the_printed_address_opens_on_the_runs_and_their_headlines(built, page):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    ui = subprocess.Popen(
        ["fluxplex", "ui", "--port", str(port)],
        cwd=built.folder,
        env=built.env,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    try:
        (address,) = (word for word in ui.stdout.readline().split() if word.startswith("http"))
        while ui.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.2)
        page.goto(address)
        page.get_by_role("gridcell", name="0.4047").wait_for()  # λ2
        assert "Super-diffusive" in page.inner_text("body")
        assert "Judges" not in page.inner_text("body")  # the sidebar for language models
    finally:
        os.killpg(ui.pid, signal.SIGKILL)
    said = ui.stdout.read()
    assert "Warning" not in said and "--host" not in said
