import hashlib
import socket
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from itertools import islice

import pytest

from cutline.options import Options
from cutline.record import Record
from cutline.web import limits
from tests.browser import jpeg, shop
from tests.web.serving import Model, service

FORM = {"Content-Type": "multipart/form-data; boundary=b"}
OPENING = b'--b\r\nContent-Disposition: form-data; name="photo"; filename="a.jpg"\r\n\r\n'


@pytest.fixture(scope="module")
def client():
    with service() as client:
        yield client


def post(client, photo=None, name="a.jpg", **fields):
    return client.post("/v1/captions", files={"photo": (name, jpeg() if photo is None else photo)}, data=fields)


def start_upload(client, body, length=None):
    connection = socket.create_connection((client.base_url.host, client.base_url.port), timeout=60)
    head = f"POST /v1/captions HTTP/1.1\r\nHost: localhost\r\nContent-Type: {FORM['Content-Type']}\r\n"
    connection.sendall(f"{head}Content-Length: {length or len(body)}\r\n\r\n".encode() + body)
    return connection


def test_a_photo_gets_its_record(client):
    expected = replace(shop("Café 東京.jpg"), file_fingerprint=hashlib.sha256(jpeg()).hexdigest())
    assert Record.from_json(post(client, name="Café 東京.jpg").text) == expected


def test_fields_override_the_service_s_settings():
    model = Model()
    with service(model, Options(style="alt", context="Lisbon", omit=("man",))) as client:
        post(client, n=2, words=30, focus="OPEN", context="", keywords=True, article="A story.")
    assert model.asked == [
        Options(
            n=2,
            style="alt",
            words=30,
            focus="OPEN",
            context="Lisbon",
            omit=("man",),
            keywords=True,
            article_text="A story.",
        )
    ]


@pytest.mark.parametrize(
    ("sent", "detail"),
    [
        ({"photo": b"not a photo"}, "not an image in a known format"),
        ({"n": 0}, "n: Input should be greater than or equal to 1"),
        ({"style": "poem"}, "style: Input should be"),
        ({"article": "too short"}, "the article is too short"),
        ({"index": "archive"}, "index: Extra inputs are not permitted"),
        ({"prompt": "@notes.txt"}, "prompt: Extra inputs are not permitted"),
    ],
)
def test_bad_input_gets_one_line(client, sent, detail):
    answer = post(client, **sent)
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith(detail)


def test_a_path_in_place_of_the_photo_is_not_read(client, tmp_path):
    (tmp_path / "a.jpg").write_bytes(jpeg())
    assert client.post("/v1/captions", data={"photo": str(tmp_path / "a.jpg")}).status_code == 422
    assert post(client, b"", name=str(tmp_path / "a.jpg")).status_code == 422


def test_an_upload_past_the_limit_gets_413_whether_or_not_it_declares_its_size(client):
    declared = post(client, bytes(1_000_001))
    chunked = client.post("/v1/captions", headers=FORM, content=iter([OPENING, *[bytes(100_000)] * 11]))
    for answer in (declared, chunked):
        assert (answer.status_code, answer.json()) == (413, {"detail": "the upload is over the limit of 1 MB"})
    assert post(client, jpeg().ljust(990_000, b"\0")).status_code == 200


def test_a_client_that_closes_after_each_request_sees_the_413(client):
    request = urllib.request.Request(f"{client.base_url}v1/captions", OPENING + bytes(20_000_000), FORM)
    with pytest.raises(urllib.error.HTTPError, match="413"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)


def test_a_full_queue_gets_503_and_the_rest_get_their_own_answers():
    model, photos = Model(), [jpeg((n * 12, 0, 0)) for n in range(20)]
    model.go.clear()
    with service(model, places=4) as client, ThreadPoolExecutor(20) as clients:
        sent = [clients.submit(post, client, photo) for photo in photos]
        refused = [future.result() for future in islice(as_completed(sent), 16)]
        assert client.get("/v1/health").json() == {"status": "ok"}
        model.go.set()
        answers = zip(photos, [future.result() for future in sent], strict=True)
        assert {(answer.status_code, answer.headers["Retry-After"]) for answer in refused} == {(503, "5")}
        assert [
            answer.json()["file_fingerprint"] == hashlib.sha256(photo).hexdigest()
            for photo, answer in answers
            if answer.is_success
        ] == [True] * 4
        assert post(client).status_code == 200


def test_a_stalled_upload_gives_up_its_place(monkeypatch):
    monkeypatch.setattr(limits, "STALL_SECONDS", 0.5)
    with service(places=1) as client, start_upload(client, OPENING, length=5000) as stalled:
        assert stalled.recv(12) == b"HTTP/1.1 408"
        monkeypatch.undo()
        assert post(client).status_code == 200


def test_a_photo_whose_client_has_left_is_not_captioned():
    model = Model()
    model.go.clear()
    with service(model) as client, ThreadPoolExecutor(1) as clients:
        first = clients.submit(post, client)
        while not model.asked:
            time.sleep(0.01)
        with start_upload(client, OPENING + jpeg() + b"\r\n--b--\r\n"):
            client.get("/v1/health")
        client.get("/v1/health")
        model.go.set()
        assert [first.result().status_code, post(client).status_code] == [200, 200]
    assert len(model.asked) == 2


def test_the_description_lists_only_the_public_routes(client):
    assert list(client.get("/openapi.json").json()["paths"]) == ["/v1/captions", "/v1/health"]
    assert client.get("/docs").status_code == 404
