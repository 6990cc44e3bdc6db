"""`cutline serve`. It keeps nothing between requests: the page holds its own photos and records."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Body, FastAPI, File, Request, Response
from pydantic import Field

from cutline.options import Options
from cutline.outputs.report.preview import Preview, preview
from cutline.photos.find import SUFFIXES
from cutline.record import Box, Record
from cutline.web.api import CAPTIONS_PATH, PhotoQueue, Upload, api_routes
from cutline.web.base_app import bare_app, protect
from cutline.web.changes import Change, recaptioned, revise
from cutline.web.download import Format, download
from cutline.web.limits import QueueLimit
from cutline.web.pages import card, json_response, page

CARDS_PATH = "/page/cards"
MAX_AT_ONCE = 4
"""A browser has six connections to a host, and decisions must not wait for one."""


class CardUpload(Upload):
    focus_box: Box | None = None
    previous: str | None = Field(None, description="The record that the card has now.")
    keep: bool = Field(False, description="Whether a person has settled on its captions.")

    def options(self, settings: Options) -> Options:
        return replace(super().options(settings), focus_box=self.focus_box)


def service_app(worker: PhotoQueue, *, token: str | None, megabytes: int, places: int) -> FastAPI:
    app = bare_app()
    app.include_router(api_routes(worker))
    app.include_router(page_routes(worker, megabytes), include_in_schema=False)
    app.add_middleware(QueueLimit, paths={CAPTIONS_PATH, CARDS_PATH}, places=places)
    return protect(app, token, megabytes)


def page_routes(worker: PhotoQueue, megabytes: int) -> APIRouter:
    routes = APIRouter()

    @routes.get("/")
    def home() -> Response:
        at_once = min(worker.concurrency, MAX_AT_ONCE)
        return page("serve", name="New captions", megabytes=megabytes, at_once=at_once, suffixes=sorted(SUFFIXES))

    @routes.post(CARDS_PATH)
    async def new_card(request: Request, number: int, upload: Annotated[CardUpload, File()]) -> Response:
        previous = Record.from_json(upload.previous) if upload.previous else None

        def present(made: Record, photo: bytes) -> Response:
            record = recaptioned(previous, made, keep=upload.keep) if previous else made
            return json_response(card(number, record, preview(photo), can_focus=True))

        return await worker.answer(request, upload, present)

    @routes.post("/page/cards/{number}")
    def change_card(number: int, record: Record, change: Annotated[Change, Body()]) -> Response:
        return json_response(card(number, revise(record, change), Preview(), can_focus=True))

    @routes.post("/page/download")
    def download_accepted(format: Format, records: list[Record]) -> Response:
        return download(records, format)

    return routes
