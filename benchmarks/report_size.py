"""How large a report of 1,000 photos is, and how quickly Chromium opens and filters it.

    python -m benchmarks.report_size PHOTOS [--count 1000]

The folder's photos are taken in turn. Every record has two captions, signs, names and an article of 5,000 characters.
"""

import argparse
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from cutline.outputs.report import write_report
from cutline.photos.find import find_photos
from tests.browser import ARTICLE, FLAGS, find_chromium, shop

PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def timed(label, action):
    start = time.perf_counter()
    action()
    print(f"{label}: {time.perf_counter() - start:.2f} s")


def browse(report):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS).new_page()
        page.set_default_timeout(300_000)

        def script(code):
            return lambda: page.evaluate(f"{code}; {PAINTED}")

        def search(text):
            field = "document.querySelector('[type=search]')"
            return script(f"{field}.value = {text!r}; {field}.form.dispatchEvent(new Event('input'))")

        timed("open", lambda: (page.goto(report.as_uri()), page.evaluate(PAINTED)))
        timed("search", search("zula 77"))
        timed("clear the search", search(""))
        timed("go to the last photo and light a word", script("[...document.querySelectorAll('mark')].at(-1).focus()"))
        assert page.evaluate("document.querySelector('.card:last-child .spot').checkVisibility()")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos")
    parser.add_argument("--count", type=int, default=1000)
    asked = parser.parse_args()
    story = (f"{ARTICLE}\n" * 60)[:5000]
    photos = islice(cycle(find_photos([asked.photos])), asked.count)
    with TemporaryDirectory() as folder:
        report = Path(folder, "report.html")
        timed("write", lambda: write_report(report, (replace(shop(photo), article_text=story) for photo in photos)))
        print(f"size: {report.stat().st_size / 1e6:.0f} MB")
        browse(report)


if __name__ == "__main__":
    main()
