import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support.select import Select


@pytest.fixture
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


def test_the_page_shows_the_figures_and_filters_examples_that_stay_text(cli, run, browser, tmp_path):
    cli("report", run)
    browser.get(shutil.copy(run / "report.html", tmp_path / "alone.html").as_uri())

    def shown(selector):
        return [part.text for part in browser.find_elements("css selector", selector) if part.is_displayed()]

    assert browser.title == "Robustness of <i>m</i>"
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert shown(".headline td") == ["0.0 (0.0, 49.0)", "75.0 (30.1, 95.4)"]
    assert len(browser.find_elements("css selector", "svg circle")) == 6
    assert len(shown("article")) == 8
    assert shown("article img, article script") == []

    Select(browser.find_element("id", "outcome")).select_by_value("held")
    assert (shown("article mark.attack"), shown("article mark.defence")) == (["godo"] * 3, ["good"] * 3)
    browser.find_element("id", "search").send_keys("<SCRIPT>")
    assert shown("#count") == ["Showing 1 of 1 matching trials."]
    assert shown("article dd p")[0].startswith("<script>document.title")
    assert browser.get_log("browser") == []
