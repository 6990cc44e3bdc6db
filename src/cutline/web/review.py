"""`cutline review`. A request names a record by its number, and so can reach only the run's own photos."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, FastAPI, Header, Response
from starlette.exceptions import HTTPException

from cutline.errors import CutlineError
from cutline.outputs.report.preview import CHANGED, Preview
from cutline.web.base_app import bare_app, protect
from cutline.web.changes import Change, accepts
from cutline.web.download import NONE_ACCEPTED, Format, download
from cutline.web.pages import card, json_response, page
from cutline.web.publishing import Publisher, account
from cutline.web.reviewed_run import ReviewedRun, Show, StaleError

MAX_MEGABYTES = 1
CONFLICT = 409


def review_app(run: ReviewedRun, publisher: Publisher | None, *, token: str | None) -> FastAPI:
    app = bare_app()
    app.include_router(page_routes(run, publisher), include_in_schema=False)
    return protect(app, token, MAX_MEGABYTES)


def page_routes(run: ReviewedRun, publisher: Publisher | None) -> APIRouter:
    async def require_this_run(cutline_run: Annotated[str | None, Header()] = None) -> None:
        if cutline_run not in (None, run.identity):
            detail = f"nothing was done: this address now has another run, {run.path.name}. Reload the page to see it"
            raise HTTPException(CONFLICT, detail)

    routes = APIRouter(dependencies=[Depends(require_this_run)])

    def whole_card(number: int) -> dict[str, Any]:
        stored = run.stored(number)
        record = stored.record
        return card(number, record, run.preview(record)) | {"version": stored.version}

    def conflict(number: int, detail: str) -> Response:
        return json_response(whole_card(number) | {"detail": detail, "counts": run.counts()}, CONFLICT)

    @routes.get("/")
    def home() -> Response:
        return page("review", name=run.path.name, run=run.identity, targets=publisher and publisher.targets)

    @routes.get("/page/order")
    def order(show: Show = "", search: str = "") -> Response:
        return json_response({"numbers": run.order(show, search), "counts": run.counts()})

    @routes.get("/page/cards/{number}")
    def show_card(number: int) -> Response:
        return json_response(whole_card(number))

    @routes.post("/page/cards/{number}")
    def change_card(number: int, change: Annotated[Change, Body()], version: str | None = None) -> Response:
        has_changed = run.has_changed(run.record(number))
        if has_changed and accepts(change):
            return conflict(number, f"not saved: {CHANGED.problem}")
        try:
            stored = run.change(number, change, version)
        except StaleError as error:
            return conflict(number, str(error))
        changed = card(number, stored.record, CHANGED if has_changed else Preview())
        return json_response(changed | {"version": stored.version, "counts": run.counts()})

    @routes.post("/page/stale")
    def stale(versions: dict[int, str]) -> Response:
        """Which of a page's cards are out of date."""
        numbers = [number for number, version in versions.items() if run.stored(number).version != version]
        return json_response({"numbers": numbers, "counts": run.counts()})

    @routes.get("/page/download")
    def download_accepted(format: Format) -> Response:
        run.require_current()
        return download(run.records(), format)

    @routes.post("/page/write")
    def write() -> Response:
        if publisher is None:
            raise CutlineError("there is nowhere to write: start the review with --write")
        run.require_current()
        if not (published := list(publisher.publish(run))):
            raise CutlineError(NONE_ACCEPTED)
        return json_response({"lines": account(published)})

    return routes
