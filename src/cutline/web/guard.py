"""Who may talk to the service. Any page that its user has open can send requests to 127.0.0.1."""

import base64
import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

RESPONSE_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def problem(status: int, detail: str, headers: dict[str, str] | None = None) -> Response:
    """Every refusal has this form. The detail may quote a request, whose text need not be valid Unicode."""
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)


class Guard:
    """Without a token, only requests addressed to this machine pass. Other sites' pages never do."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(RESPONSE_HEADERS)
            await send(message)

        respond = self._refusal(Headers(scope=scope)) or self._app
        await respond(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers) -> Response | None:
        host = headers.get("host", "").lower()
        # A foreign name that resolves to this machine is how DNS rebinding gets in. It cannot bring the token.
        if self._token is None and not is_loopback(_host_name(host)):
            return problem(403, "without a token, the service answers only to localhost and 127.0.0.1")
        if "origin" in headers and headers["origin"].lower() not in (f"http://{host}", f"https://{host}"):
            return problem(403, "requests from other sites' pages are refused")
        if self._token is not None and not secrets.compare_digest(_presented_token(headers), self._token.encode()):
            detail = "send the token as a bearer token, or as the password in a browser"
            return problem(401, detail, {"WWW-Authenticate": 'Basic realm="Cutline", charset="UTF-8"'})
        return None


def _host_name(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _presented_token(headers: Headers) -> bytes:
    """A bearer token, or the password that a browser asked for. Neither ends up in an address or a cookie."""
    scheme, _, credentials = headers.get("authorization", "").encode("latin-1").partition(b" ")
    if scheme.lower() != b"basic":
        return credentials.strip() if scheme.lower() == b"bearer" else b""
    try:
        return base64.b64decode(credentials).partition(b":")[2]
    except ValueError:
        return b""
