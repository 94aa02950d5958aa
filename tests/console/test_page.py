"""The page in real Chromium, at a phone's width with touch and at a desktop's with a mouse."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.commands import edgeid, logged, wait_for
from tests.enrol.photos import group_photo
from tests.stories import ADA, STRANGER

DEVICES = {
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}
MARKUP = '<img src=x onerror="document.title=1">'
expect.set_options(timeout=40_000)


@pytest.fixture(params=DEVICES)
def page(request, node):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page, problems = browser.new_page(**DEVICES[request.param]), []
        page.on("pageerror", problems.append)
        page.on(
            "request",
            lambda r: r.url.startswith((node.url, "data:", "blob:")) or problems.append(r),
        )
        page.touch = request.param == "phone"
        yield page
        browser.close()
    assert problems == []


def press(page, label):
    page.get_by_role("button", name=label, exact=True).last.click()


def visit(page, tab):
    page.get_by_role("link", name=tab).click()


def point(page, x, y):
    box = page.locator("#board").bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def test_it_is_locked_without_the_token_and_with_it_enrols_and_forgets(
    page, node, gallery, tmp_path
):
    for address in (node.url, f"{node.url}/?token=guess"):
        assert page.goto(address).status == 401
        expect(page.get_by_text("This console is locked")).to_be_visible()
        expect(page.locator("#picture")).to_be_hidden()
    page.goto(node.link)
    expect(page.locator("#tracks")).to_contain_text("Nobody enrolled")
    expect(page.locator("#tracks")).to_contain_text("of 12 needed")
    assert "token" not in page.url
    visit(page, "People")
    page.locator("#name").fill(MARKUP)
    press(page, "Use the camera")
    expect(page.locator("#roster")).to_contain_text(MARKUP)
    wait_for(lambda: logged(node.events, "identified"))
    page.locator("#name").fill("Grace")
    page.locator("#files").set_input_files(
        group_photo(tmp_path / "two.png", (ADA, 0.3, 30), (STRANGER, 0.7, 30))
    )
    press(page, "Face 2")
    expect(page.locator("#uploads")).to_have_text("Grace: 1 view added")
    for tab, part in (
        ("Live", "tracks"),
        ("Activity", "events"),
        ("Memory", "potentials"),
        ("Node", "health"),
    ):
        visit(page, tab)
        expect(page.locator(f"#{part}")).to_contain_text(
            "frames a second" if tab == "Node" else MARKUP
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert page.title() == "hall · EdgeID"
    visit(page, "People")
    page.get_by_role("button", name="Forget").first.click()
    press(page, "Forget")
    expect(page.locator("#roster")).not_to_contain_text(MARKUP)
    assert [each.person.name for each in gallery.people()] == ["Grace"]


def test_a_line_that_is_drawn_counts_at_once_and_outlasts_a_restart(page, node):
    wait_for(lambda: logged(node.events, "appeared"))
    page.goto(f"{node.link}#places")
    tap = page.touchscreen.tap if page.touch else page.mouse.click
    press(page, "Draw a line")
    if page.touch:
        tap(*point(page, 0.45, 0.1))
        tap(*point(page, 0.45, 0.9))
    else:
        page.mouse.move(*point(page, 0.45, 0.1))
        page.mouse.down()
        page.mouse.move(*point(page, 0.45, 0.9), steps=3)
        page.mouse.up()
    page.get_by_role("dialog").get_by_label("Name").fill("door")
    press(page, "Save")
    assert wait_for(lambda: logged(node.events, "crossed"))[0]["line"] == "door"
    press(page, "Draw a zone")
    for corner in ((0.1, 0.1), (0.9, 0.1), (0.5, 0.95)):
        tap(*point(page, *corner))
    press(page, "Finish")
    press(page, "Save")
    wait_for(lambda: logged(node.events, "entered"))
    node.kill()
    node.start()
    page.reload()
    expect(page.locator("#shapes b")).to_have_text(["door", "zone 1"])
    ends = node.call("setup")["shapes"][0]["points"]
    assert [*ends[0], *ends[1]] == pytest.approx([0.45, 0.1, 0.45, 0.9], abs=0.01)


@pytest.mark.parametrize("page", ["phone"], indirect=True)
def test_the_fleet_panel_lists_the_node(page, node, mosquitto, tmp_path):
    node.call("broker", address=mosquitto.start().url)
    assert edgeid("fleet", "create", tmp_path / "token").returncode == 0
    page.goto(node.link)
    visit(page, "Node")
    expect(page.locator("#fleet")).to_contain_text("hall")
