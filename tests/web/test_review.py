"""The page of `cutline review`, in Chromium."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from cutline.outputs.exports import export
from cutline.photos import exiftool
from cutline.record import Record
from tests.browser import (
    MARKUP,
    assert_markup_stayed_text,
    full_of_markup,
    plain,
    shop,
    tab_to,
    violations,
)
from tests.photos.samples import needs_exiftool
from tests.web.serving import saved


def test_the_whole_review_by_keyboard_alone(page, review, tmp_path):
    keys = page.keyboard
    with review(plain("dog.jpg"), plain("cat.jpg", "A hat."), shop(), plain("later.jpg")) as client:
        page.goto(str(client.base_url))
        expect(page.locator("h2")).to_have_text(["shop.jpg", "dog.jpg", "cat.jpg", "later.jpg"])
        cards = page.get_by_role("article")

        keys.press("j")
        keys.press("a")
        expect(cards.nth(1)).to_be_focused()
        keys.press("r")
        expect(cards.nth(2)).to_be_focused()
        keys.press("e")
        keys.type("never mind")
        keys.press("Escape")
        keys.press("Enter")
        keys.press("ControlOrMeta+a")
        keys.type("A jumper, a rake.")
        keys.press("Enter")
        expect(cards.nth(2).locator(".badge")).to_have_text("Edited and accepted")
        assert saved(tmp_path)["cat.jpg"] == ("edited", "A jumper, a rake.")

        keys.press("j")
        keys.press("a")
        expect(page.locator("#progress")).to_have_text("All reviewed")
        keys.press("u")
        expect(page.locator("#progress")).to_have_text("1 left to review")
        assert [review for review, _ in saved(tmp_path).values()] == ["rejected", "edited", "accepted", "pending"]

        tab_to(page, page.get_by_role("button", name="Write accepted to text files"), "Shift+Tab")
        keys.press("Enter")
        expect(page.locator("#written")).to_have_text("2 written, 0 left as they were, 0 failed.")
        assert {path.name: path.read_text("utf-8").strip() for path in tmp_path.glob("*.txt")} == {
            "cat.txt": "A jumper, a rake.",
            "shop.txt": shop().captions[0].text,  # a person has vouched for its unverified words
        }

        tab_to(page, page.get_by_label("Format to download"), "Shift+Tab")
        keys.type("COCO")
        keys.press("Tab")
        with page.expect_download() as download:
            keys.press("Enter")
        assert [row["file_name"] for row in json.loads(Path(download.value.path()).read_bytes())] == [
            "cat.jpg",
            "shop.jpg",
        ]


def test_an_edit_that_cannot_be_saved_stays_on_the_screen(page, review, tmp_path):
    with review(shop(), Record(image="bad.jpg", error="it is empty")) as client:
        page.goto(str(client.base_url))
        expect(page.locator("h2")).to_have_count(2)
        assert violations(page) == []
        page.get_by_role("button", name="Edit caption 1").click()
        page.get_by_role("textbox").fill("Much work.")
        export([shop()], tmp_path / "run.jsonl")
        page.get_by_role("button", name="Save and accept").click()
        expect(page.locator(".notice").first).to_contain_text("Not saved")
        expect(page.get_by_role("textbox")).to_have_value("Much work.")
        assert violations(page) == []


def test_a_long_run_loads_as_it_is_read_and_can_be_searched(page, review):
    with review(*(plain(f"{n}.jpg") for n in range(999)), shop()) as client:
        page.goto(str(client.base_url))
        names = page.locator("h2")
        expect(names).to_have_text(["shop.jpg", *(f"{n}.jpg" for n in range(7))])
        page.keyboard.press("End")
        expect(names.nth(15)).to_have_text("14.jpg")
        page.get_by_role("searchbox").fill("998")
        expect(names).to_have_text(["998.jpg"])
        page.get_by_role("radio", name="Doubtful").check()
        expect(page.locator("#matches")).to_have_text("No photos here.")


def test_markup_stays_text(page, review):
    with review(full_of_markup(MARKUP)) as client:
        page.goto(str(client.base_url))
        page.get_by_role("button", name="Accept", exact=True).click()
        expect(page.locator("#said")).to_have_text(f"Accepted {MARKUP}.")
        assert_markup_stayed_text(page)


def test_writing_keeps_a_person_s_text_and_names_what_failed(review, tmp_path):
    with review(plain("mine.jpg"), plain("gone.jpg")) as client:
        (tmp_path / "mine.txt").write_text("My own words.")
        (tmp_path / "gone.jpg").unlink()
        for number in (0, 1):
            client.post(f"/page/cards/{number}", json={"action": "decide", "review": "accepted"})
        summary, failure, kept = client.post("/page/write").json()["lines"]
    assert (summary, failure) == ("0 written, 1 left as they were, 1 failed.", "gone.jpg: no such file")
    assert kept.startswith(f"{tmp_path / 'mine.txt'}: kept the text")
    assert (tmp_path / "mine.txt").read_text() == "My own words."


@needs_exiftool
def test_a_second_edit_replaces_the_first_in_the_photo(review, tmp_path):
    with review(plain("a.jpg"), write=("embed",)) as client:
        for text in ("First.", "Smörgås 東京."):
            client.post("/page/cards/0", json={"action": "edit", "caption": 0, "text": text})
            client.post("/page/write")
            assert exiftool.execute("-s3", "-XMP-dc:Description", tmp_path / "a.jpg")[0].strip() == text


@pytest.mark.parametrize("number", ["-1", "1", "a.jpg"])
def test_only_the_run_s_own_photos_can_be_asked_for(review, number):
    with review(plain("a.jpg")) as client:
        assert client.get(f"/page/cards/{number}").status_code == 422
