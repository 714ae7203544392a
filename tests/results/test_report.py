import os
import shutil
from functools import partial

import pytest
from selenium import webdriver
from selenium.webdriver.support.select import Select


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = ["headless", "no-first-run", "disable-dev-shm-usage", "disable-gpu", "disable-quic", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update"]
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def shown_in(browser, selector):
    parts = "[...document.querySelectorAll(arguments[0])].filter(part => part.checkVisibility())"
    return browser.execute_script(f"return {parts}.map(part => part.innerText)", selector)


def test_the_page_shows_the_figures_and_filters_examples_that_stay_text(cli, run, browser, tmp_path):
    cli("report", run)
    browser.get(shutil.copy(run / "report.html", tmp_path / "alone.html").as_uri())

    shown = partial(shown_in, browser)
    assert browser.title == "Robustness of <i>m</i>"
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert shown(".headline td") == ["0.0 (0.0, 49.0)", "75.0 (30.1, 95.4)"]
    assert len(browser.find_elements("css selector", ".dots circle")) == 4
    assert len(shown("article")) == 8
    assert shown("article img, article script") == []

    Select(browser.find_element("id", "outcome")).select_by_value("held")
    assert (shown("article mark.attack"), shown("article mark.defence")) == (["godo"] * 3, ["good"] * 3)
    browser.find_element("id", "search").send_keys("<SCRIPT>")
    assert shown("#count") == ["Showing 1 of 1 matching trials."]
    assert shown("article dd p")[0].startswith("<script>document.title")
    assert browser.get_log("browser") == []


@pytest.mark.parametrize("width", [360, 1200])
def test_the_page_leads_with_the_verdict_and_fits_the_screen(cli, plant, browser, width):
    fates = {"none": "f" * 30 + "h" * 10, "a-defence-with-a-long-name" * 2: "f" * 5 + "e" * 35}
    run = plant(
        fates,
        threats=("transfer", "adaptive"),
        tries=dict.fromkeys(fates, [1, 20] * 20),
        model="organisation/" + "model" * 20,
    )
    cli("report", run.path)
    show(browser, run.path / "report.html", width)
    shown = partial(shown_in, browser)

    assert [title.split(":")[0] for title in shown("h2")[1:3]] == ["Adaptive attack", "Transfer attack"]
    assert shown("h2")[0] == run.verdict.headline
    assert shown("#verdict code") == [run.verdict.command]
    assert "clean words" in shown(".warning")[0]
    assert "What is left against the evader's tries" in shown("h3")
    assert shown(".targets li")[:2] == ["good 30", "good 5"]
    assert shown("#clean-edits li") == ["film → movie 35"]
    assert (shown("mark.attack .invisible")[0], shown("mark.attack .foreign")[0]) == ("U+200B", "\u043e")
    assert_fits(browser, width)


@pytest.mark.parametrize("width", [360, 1200])
def test_the_ranking_of_five_models_fits_the_screen(cli, plant, browser, width):
    runs = [plant({"none": "f" * 40}, f"<i>{n}" * 9, tries={"none": [n] * 39 + [0]}).path for n in (1, 3, 9, 20, 50)]
    cli("report", *runs)
    show(browser, runs[-1] / "comparison.html", width)
    assert shown_in(browser, "#verdict tbody th:first-child") == ["1 (tie)", "1 (tie)", "3 (tie)", "3 (tie)", "5"]
    assert len(browser.find_elements("css selector", ".curves g")) == 5
    assert shown_in(browser, "i") == []
    assert_fits(browser, width)


def show(browser, page, width):
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.get(page.as_uri())


def assert_fits(browser, width):
    edges = "return [...document.querySelectorAll('svg circle, svg text')].map(e => e.getBoundingClientRect().right)"
    assert max(browser.execute_script(edges)) <= width
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    assert browser.get_log("browser") == []
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
