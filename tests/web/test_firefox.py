"""The main path of each page, in Firefox."""

from playwright.sync_api import expect

from cutline.outputs.report import write_report
from tests.browser import downloaded, drop, jpeg, plain, press, shop
from tests.web.serving import saved, service


def test_a_review_by_keyboard_is_saved_and_written(firefox, review, tmp_path):
    keys = firefox.keyboard
    with review(shop(), plain("dog.jpg"), plain("cat.jpg", "A hat")) as client:
        firefox.goto(str(client.base_url))
        cards = firefox.get_by_role("article")
        expect(cards).to_have_count(3)
        keys.press("j")
        for done, key in enumerate("ar"):
            keys.press(key)
            expect(cards.nth(done + 1)).to_be_focused()
        keys.press("e")
        keys.type(" on a cat.")
        keys.press("Enter")
        expect(firefox.locator(".badge")).to_have_text(["Accepted", "Rejected", "Edited and accepted"])
        press(firefox, "Write accepted to text files")
        expect(firefox.locator("#written")).to_have_text("2 written, 0 left as they were, 0 failed.")
        assert (tmp_path / "cat.txt").read_text().strip() == "A hat on a cat."
        keys.press("u")
        expect(firefox.locator("#progress")).to_have_text("1 left to review")
    assert saved(tmp_path)["cat.jpg"] == ("pending", "A hat")


def test_a_photo_is_captioned_about_a_sign_and_downloaded(firefox):
    with service() as client:
        firefox.goto(str(client.base_url))
        drop(firefox, "a.jpg")
        firefox.locator(".signs button", has_text="OPEN").click()
        expect(firefox.locator(".words")).to_have_text(["A sign reads OPEN."])
        press(firefox, "Accept")
        assert "a.jpg,A sign reads OPEN." in downloaded(firefox, "csv")


def test_a_report_shows_evidence_and_is_searched(firefox, tmp_path):
    (tmp_path / "a.jpg").write_bytes(jpeg())
    write_report(tmp_path / "report.html", [shop(), plain("dog.jpg")], lambda _: tmp_path / "a.jpg")
    firefox.goto((tmp_path / "report.html").as_uri())
    firefox.locator("mark", has_text="Zula Cafe").hover()
    expect(firefox.locator(".spot").first).to_be_visible()
    firefox.get_by_role("searchbox").fill("beach")
    expect(firefox.locator(".card:not([hidden]) h2")).to_have_text(["dog.jpg"])
