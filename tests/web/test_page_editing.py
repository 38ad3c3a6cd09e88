"""Editing and saving, in a real browser."""

import re
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import expect

RULES = "IF a THEN h (0.5)\nGIVEN a = yes\n"


def test_problems_are_shown_in_place_and_the_network_follows(visit):
    page = visit(RULES, "editor")
    expect(page.locator("#goals strong")).to_have_text("0.5")
    page.fill("#source", RULES + "IF `😀 发热` THEN h (1.5)")
    expect(page.locator("#painted span.error")).to_have_text("1.5")
    expect(page.locator("#line-numbers .has-error")).to_have_text("3")
    expect(page.locator("#painted em")).to_contain_text("outside the range")
    expect(page.locator("#bench")).to_have_class("stale")
    page.click("#problems button")
    page.keyboard.type("0.25")
    expect(page.locator("#verdict")).to_contain_text("No problems")
    expect(page.locator('#canvas [data-gate="r2"]')).to_contain_text("CF 0.25")


def test_the_editor_says_when_answers_override_its_given_lines(visit):
    page = visit(RULES)
    page.click("#clear-answers")
    expect(page.locator("#goals strong")).to_have_text("0")
    page.click('nav [href="#editor"]')
    page.click("#own-answers button")
    expect(page.locator("#goals strong")).to_have_text("0.5")
    expect(page.locator("#own-answers")).to_be_hidden()


def test_edits_outlive_a_reload_and_are_saved_as_the_file_was(visit, served):
    old = "# 番茄病虫害门诊，叶片发黄\r\n" + RULES.replace("\n", "\r\n")
    page = visit(old.encode("gb18030"), "editor")
    expect(page.locator("#save")).to_be_disabled()
    page.locator("#source").press("Control+End")
    page.keyboard.insert_text("# 新的一行 Θ\n")
    page.reload()
    expect(page.locator("#source")).to_have_value(old.replace("\r", "") + "# 新的一行 Θ\n")
    expect(page.locator("#base-state")).to_have_text("not saved")
    page.keyboard.press("Control+s")
    expect(page.locator("#base-state")).to_have_text("saved")
    assert served.rules.read_bytes() == (old + "# 新的一行 Θ\r\n").encode("gb18030")


def test_a_change_on_disk_and_an_edit_are_both_kept(visit, served):
    page = visit(RULES, "editor")
    expect(page.locator("#source")).to_have_value(RULES)
    page.fill("#source", RULES + "# mine")
    served.rules.write_bytes(b"# theirs")
    page.click("#save")
    expect(page.locator("#banners")).to_contain_text("changed on disk")
    page.reload()
    page.click("#save")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my version").click()
    assert Path(download.value.path()).read_text() == RULES + "# mine"
    assert served.rules.read_text() == "# theirs"

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Load the file from disk").click()
    expect(page.locator("#source")).to_have_value("# theirs")
    expect(page.locator("#banners")).to_be_empty()
    served.rules.write_bytes(b"# theirs again")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#source")).to_have_value("# theirs again")


def test_edits_outlive_their_tab_though_another_tab_reverts(visit):
    page = visit(RULES, "editor")
    expect(page.locator("#source")).to_have_value(RULES)
    page.fill("#source", RULES + "# mine")
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator("#source")).to_have_value(RULES + "# mine")
    other.fill("#source", RULES)
    page.goto("about:blank")
    other.wait_for_function("() => Object.keys(localStorage).some(key => key.includes('draft'))")
    other.reload()
    expect(other.locator("#source")).to_have_value(RULES + "# mine")


def test_an_example_neither_replaces_the_file_nor_its_edits(visit, served):
    page = visit(RULES, "editor")
    expect(page.locator("#source")).to_have_value(RULES)
    page.fill("#source", RULES + "# mine")
    page.click("#open-gallery")
    page.locator("#gallery").get_by_text("flu.rules").click()
    expect(page.locator("#goals .name")).to_have_text(["flu", "cold"])
    expect(page.locator("#save")).to_be_hidden()
    with page.expect_download():
        page.keyboard.press("Control+s")
    page.click("#open-gallery")
    page.locator("#gallery").get_by_text("A new base").click()
    expect(page.locator("#verdict")).to_contain_text("No problems")
    page.click("#open-gallery")
    page.locator("#gallery").get_by_text("Your file").click()
    expect(page.locator("#source")).to_have_value(RULES + "# mine")
    assert served.rules.read_text() == RULES


def test_every_word_that_the_page_uses_is_in_both_languages(visit):
    catalogue = visit().evaluate("import('./static/catalogue.js').then(module => module.CATALOGUE)")
    for english, chinese in catalogue.values():
        assert re.search("[\u4e00-\u9fff]|：", chinese)
        assert sorted(re.findall(r"\{\w+\}", english)) == sorted(re.findall(r"\{\w+\}", chinese))
    page = "".join(file.read_text(encoding="utf-8") for file in (files("plausibly.web") / "static").iterdir())
    assert set(re.findall(r'(?:say\(|data-(?:words|label|hint|placeholder)=)"(\w+)"', page)) <= set(catalogue)
