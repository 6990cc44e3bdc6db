"""The review page and its cards. The page's routes, under /page, are its own and not part of the public API."""

import json
from dataclasses import replace
from typing import Any

from starlette.responses import HTMLResponse, Response

from cutline.outputs.report.doubts import current_captions
from cutline.outputs.report.preview import Preview
from cutline.outputs.report.view import Renderer
from cutline.record import Record

SHARED_ASSETS = ("theme.css", "card.css", "desk.css", "view.js", "desk.js")
SCRIPTS = {"review": ("review.js",), "serve": ("serve.js", "intake.js")}
_view = Renderer("cutline.web")


def page(kind: str, **values: Any) -> HTMLResponse:
    return HTMLResponse(_view.page(f"{kind}.html", [*SHARED_ASSETS, *SCRIPTS[kind]], connect="'self'", **values))


def card(number: int, record: Record, preview: Preview, *, can_focus: bool = False) -> dict[str, Any]:
    """A record and its card. After a change the page keeps the picture that it has, so `preview` may be empty."""
    html = _view.render("review-card.html", number=number, record=record, preview=preview, can_focus=can_focus)
    shown = replace(record, captions=current_captions(record))  # what Undo will send back
    return {"html": html, "record": shown.to_dict()}


def json_response(value: Any, status: int = 200) -> Response:
    # Escaped to ASCII, so that a file name's stray bytes survive the trip.
    return Response(json.dumps(value), status, media_type="application/json")
