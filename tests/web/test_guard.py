import pytest

from tests.web.serving import service

TOKEN = "correct horse battery staple"


@pytest.fixture(scope="module")
def local():
    with service() as client:
        yield client


@pytest.fixture(scope="module")
def shared():
    with service(token=TOKEN) as client:
        yield client


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8765"}, 200),
        ({"Host": "LocalHost"}, 200),
        ({"Host": "[::1]:8765"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "other.example@localhost"}, 403),
        ({"Host": "[::1"}, 403),
        ({"Host": "localhost:8765", "Origin": "http://localhost:8765"}, 200),
        ({"Host": "localhost:8765", "Origin": "http://localhost:3000"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_must_be_the_service_s_own(local, headers, status):
    assert local.get("/", headers=headers).status_code == status


@pytest.mark.parametrize(
    "route", ["GET /", "GET /openapi.json", "GET /v1/health", "POST /v1/captions", "POST /page/cards"]
)
def test_a_token_covers_every_route(shared, route):
    assert shared.request(*route.split()).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": f"Bearer {TOKEN}"}, 200),
        ({"Authorization": f"Bearer {TOKEN}", "Host": "desk.example"}, 200),
        ({"Authorization": f"Bearer {TOKEN}", "Origin": "https://other.example"}, 403),
        ({"Authorization": f"Bearer {TOKEN[:-1]}"}, 401),
        ({"Authorization": TOKEN}, 401),
        ({"Authorization": "Basic not-base64"}, 401),
        ({"Authorization": b"Bearer \xe9"}, 401),
    ],
)
def test_only_the_right_token_passes(shared, headers, status):
    assert shared.get("/v1/health", headers=headers).status_code == status


def test_a_browser_gives_the_token_as_a_password(shared):
    assert shared.get("/").headers["WWW-Authenticate"].startswith("Basic ")
    assert shared.get("/", auth=("anyone", TOKEN)).status_code == 200
    assert shared.get("/", auth=(TOKEN, "wrong")).status_code == 401


def test_other_sites_cannot_frame_or_embed_the_page(local):
    headers = local.get("/").headers
    assert (headers["X-Frame-Options"], headers["Cross-Origin-Resource-Policy"]) == ("DENY", "same-origin")
