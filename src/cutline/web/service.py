"""`cutline serve`. It keeps nothing between requests: the page holds its own photos and records."""

from typing import Annotated

from fastapi import APIRouter, Body, FastAPI, File, Request, Response

from cutline.outputs.report.preview import preview
from cutline.record import Record
from cutline.web.api import CAPTIONS_PATH, PhotoQueue, Upload, api_routes
from cutline.web.base_app import bare_app, protect
from cutline.web.changes import Change, revise
from cutline.web.download import Format, download
from cutline.web.limits import QueueLimit
from cutline.web.pages import card, page

CARDS_PATH = "/page/cards"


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
        return page("serve", name="New captions", megabytes=megabytes)

    @routes.post(CARDS_PATH)
    async def new_card(request: Request, number: int, upload: Annotated[Upload, File()]) -> Response:
        def present(record: Record, photo: bytes) -> Response:
            return card(number, record, preview(photo), can_focus=True)

        return await worker.answer(request, upload, present)

    @routes.post("/page/cards/{number}")
    def change_card(number: int, record: Record, change: Annotated[Change, Body()]) -> Response:
        return card(number, revise(record, change), can_focus=True)

    @routes.post("/page/download")
    def download_accepted(format: Format, records: list[Record]) -> Response:
        return download(records, format)

    return routes
