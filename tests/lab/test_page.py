"""The page in headless Chromium."""

import shutil
import threading

import pytest

from pyrank.lab import make_server

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)  # The first search may compile the kernels.


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def address(subject):
    server = make_server(subject)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}/"
    server.shutdown()


@pytest.fixture
def page(browser, address):
    """The lab. At the end, it must have had no script error and asked nothing of another host."""
    page = browser.new_page(reduced_motion="reduce")
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    yield page
    page.close()
    assert errors == []
    assert all(url.startswith(address) for url in requests)


def column(page, place):
    return page.locator(".column").nth(place)


def test_models_stand_side_by_side_with_rank_changes_and_highlights(page):
    page.fill("#query", "oaks")
    expect(column(page, 0).locator(".title")).to_have_text(["Timber", "Acorn", "Elm"])
    expect(column(page, 1).locator(".title")).to_have_text(["Acorn", "Elm", "Timber"])
    expect(column(page, 1).locator(".rank small")).to_have_text(["▲1", "▲1", "▼2"])
    expect(column(page, 1).locator("mark").first).to_have_text("oak")
    page.click("text=Show two models")
    expect(page.locator(".column")).to_have_count(2)


def test_a_slider_reranks_and_moves_the_curve(page):
    page.select_option("#topic", "t1")
    expect(column(page, 1).locator(".measure b")).to_have_text("1.000")
    expect(column(page, 1).locator(".relevant .title")).to_have_text("Acorn")
    column(page, 1).get_by_label("b", exact=True).press("Home")
    expect(column(page, 1).locator(".title").first).to_have_text("Timber")
    expect(column(page, 1).locator(".measure b")).to_have_text("0.631")
    points = page.get_attribute("#length-curve .model-1", "points").split()
    assert len({point.split(",")[1] for point in points}) == 1  # With b 0, length has no effect.
    column(page, 1).get_by_text("Reset").click()
    expect(column(page, 1).locator(".title").first).to_have_text("Acorn")


def test_a_users_model_gets_controls_of_its_own(page):
    page.fill("#query", "oak")
    page.get_by_label("Model 1").select_option("scaled")
    expect(column(page, 0).locator(".score").first).to_have_text("4.000")
    column(page, 0).get_by_label("times").fill("3")
    column(page, 0).get_by_label("squared").select_option("true")
    expect(column(page, 0).locator(".score").first).to_have_text("12.000")


def test_a_hit_opens_into_terms_and_fields(page):
    page.fill("#query", "elm oak")
    column(page, 2).locator("li", has_text="beside").click()
    rows = page.locator(".parts tr")
    expect(rows.nth(0).locator("th")).to_contain_text(["term", "text", "title"])
    expect(rows.nth(1).locator("td")).to_contain_text(["elm", "tf 1", "tf 1"])
    expect(rows.nth(2).locator("td")).to_contain_text(["oak", "tf 1", "–"])


def test_the_stepper_moves_cursors_along_the_postings(page):
    # By id, descending, the documents are: zh, short, long, both.
    page.fill("#query", "elm oak")
    page.click("#show-stepper")
    cursors = page.locator("#lanes .cursor")
    expect(cursors).to_have_text(["-1", "-1"])
    page.click("#next-call", click_count=2)
    expect(cursors).to_have_text(["3", "-1"])
    for _ in range(2):
        page.click("#next-doc")
    expect(cursors).to_have_text(["3", "2"])
    expect(page.locator("#top td:first-child")).to_have_text(["short", "long"])
    page.click("#restart")
    expect(cursors).to_have_text(["-1", "-1"])


def test_documents_are_shown_as_text(page):
    page.fill("#query", "pine")
    expect(column(page, 0).locator(".snippet")).to_contain_text("<b>pine</b>")
    column(page, 0).locator("li").click()
    expect(page.locator("dialog h2")).to_contain_text("<i>odd</i>")
    expect(page.locator("dialog dd").last).to_contain_text("<img src=")
    assert page.locator("img, i").count() == 0


def test_chinese_is_highlighted(page):
    page.fill("#query", "图书")
    expect(column(page, 1).locator(".snippet mark")).to_have_text("图书")


def test_a_syntax_error_is_shown_until_it_is_mended(page):
    page.check("#syntax")
    page.fill("#query", "+oak +(elm")
    expect(page.locator("#error")).to_contain_text("column")
    page.fill("#query", "+oak +(elm)")
    expect(column(page, 0).locator(".title")).to_have_text(["Elm"])
    expect(page.locator("#error")).to_be_hidden()
