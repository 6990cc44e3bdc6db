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
_view = Renderer("cutline.web")


def page(kind: str, **values: Any) -> HTMLResponse:
    return HTMLResponse(_view.page(f"{kind}.html", [*SHARED_ASSETS, f"{kind}.js"], connect="'self'", **values))


def card(
    number: int, record: Record, preview: Preview | None = None, *, can_focus: bool = False, **more: Any
) -> Response:
    """A record and its card. After a change the page keeps the picture that it has, so none is sent."""
    html = _view.render(
        "review-card.html", number=number, record=record, preview=preview or Preview(), can_focus=can_focus
    )
    shown = replace(record, captions=current_captions(record))  # what Undo will send back
    return json_response({"html": html, "record": shown.to_dict(), **more})


def json_response(value: Any) -> Response:
    # Escaped to ASCII, so that a file name's stray bytes survive the trip.
    return Response(json.dumps(value), media_type="application/json")
