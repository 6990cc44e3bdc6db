"""`cutline review`. A request names a record by its number, and so can reach only the run's own photos."""

import threading
from typing import Annotated

from fastapi import APIRouter, Body, FastAPI, Response

from cutline.errors import CutlineError
from cutline.library.apply import write_found
from cutline.library.destinations import Destinations
from cutline.library.filing import Filer
from cutline.photos import exiftool
from cutline.web.base_app import bare_app, protect
from cutline.web.changes import Change
from cutline.web.download import Format, download, only_accepted
from cutline.web.pages import card, json_response, page
from cutline.web.reviewed_run import ReviewedRun, Show

MAX_MEGABYTES = 1
MAX_NOTES = 20
TARGET_NAMES = {"txt": "text files", "xmp": "XMP sidecars", "embed": "the photos"}


def review_app(run: ReviewedRun, destinations: Destinations, *, token: str | None) -> FastAPI:
    if {"xmp", "embed"} & set(destinations.kinds):
        exiftool.require()  # now, not after an hour's reviewing
    app = bare_app()
    app.include_router(page_routes(run, destinations), include_in_schema=False)
    return protect(app, token, MAX_MEGABYTES)


def page_routes(run: ReviewedRun, destinations: Destinations) -> APIRouter:
    routes = APIRouter()
    writing = threading.Lock()

    @routes.get("/")
    def home() -> Response:
        targets = " and ".join(TARGET_NAMES[kind] for kind in destinations.kinds)
        return page("review", name=run.path.name, targets=targets)

    @routes.get("/page/order")
    def order(show: Show = "", search: str = "") -> Response:
        return json_response({"numbers": run.order(show, search), "counts": run.counts()})

    @routes.get("/page/cards/{number}")
    def show_card(number: int) -> Response:
        record = run.record(number)
        return card(number, record, run.preview(record))

    @routes.post("/page/cards/{number}")
    def change_card(number: int, change: Annotated[Change, Body()]) -> Response:
        return card(number, run.change(number, change), counts=run.counts())

    @routes.get("/page/download")
    def download_accepted(format: Format) -> Response:
        return download(run.accepted(), format)

    @routes.post("/page/write")
    def write() -> Response:
        with writing:
            return json_response({"lines": write_accepted(run, destinations)})

    return routes


def write_accepted(run: ReviewedRun, destinations: Destinations) -> list[str]:
    """Write as `cutline apply` does, and say what came of it."""
    if not destinations.kinds:
        raise CutlineError("there is nowhere to write: start the review with --write")
    records = only_accepted(run.accepted())
    photos = run.whereabouts()
    with Filer(destinations, run.path) as filer:
        outcomes = [write_found(filer, photos, record) for record in records]
    failures = [f"{outcome.photo}: {outcome.error}" for outcome in outcomes if outcome.error]
    written = sum(bool(outcome.changes) and not outcome.error for outcome in outcomes)
    notes = failures + [line for outcome in outcomes for line in outcome.kept]
    summary = (
        f"{written:,} written, {len(outcomes) - written - len(failures):,} left as they were, {len(failures):,} failed."
    )
    return [summary, *notes[:MAX_NOTES], *[f"… and {len(notes) - MAX_NOTES:,} more."] * (len(notes) > MAX_NOTES)]
