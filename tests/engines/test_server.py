import io

import pytest
from PIL import Image

from cutline.engines.protocol import Reply, Request
from cutline.engines.server import ServerEngine, parameter_count
from cutline.errors import CutlineError, PhotoError
from tests.mock_server import Answer, MockServer, says

PHOTO = Image.new("RGB", (64, 48), "red")


def ask(engine, photo=PHOTO):
    return engine.look(photo).generate([Request("Caption it.", 40)])[0]


def test_the_request_uses_only_fields_that_every_server_honours():
    with MockServer("A red bus.") as server:
        assert ask(ServerEngine(server.url, "gemma3:4b")) == Reply("A red bus.")
    (request,) = server.requests
    settings = {name: value for name, value in request.body.items() if name != "messages"}
    assert settings == {"model": "gemma3:4b", "max_tokens": 40, "temperature": 0, "stream": False}
    assert request.prompt == "Caption it."


def test_the_photo_goes_as_a_smaller_jpeg_without_metadata():
    exif = Image.Exif()
    exif[0x013B] = "secret artist"
    stored = io.BytesIO()
    Image.new("RGB", (2048, 1024)).save(stored, "JPEG", exif=exif, comment="secret note", xmp=b"<x>secret</x>")
    with MockServer("Black.") as server:
        ask(ServerEngine(server.url), Image.open(stored))
    (request,) = server.requests
    assert (request.image.format, request.image.size) == ("JPEG", (1024, 512))
    assert b"secret" not in request.image_bytes


def test_equal_questions_are_asked_once():
    with MockServer(lambda request: f"About {request.prompt}") as server:
        replies = ServerEngine(server.url).look(PHOTO).generate([Request(prompt, 9) for prompt in "aba"])
    assert [reply.text for reply in replies] == ["About a", "About b", "About a"]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        (says("A bus on a", "length"), Reply("A bus on a", cut=True)),
        (says("A bus.", reasoning_content="Is it a tram?"), Reply("A bus.")),
        (says('<think>A tram?</think>Sure! Here is a caption:\n\n"A bus."'), Reply("A bus.")),
        (says([{"type": "thinking", "thinking": "A tram?"}, {"type": "text", "text": "A bus."}]), Reply("A bus.")),
        (says("Café sign, 東京"), Reply("Café sign, 東京")),
    ],
)
def test_replies_are_read_in_every_usual_shape(answer, reply):
    with MockServer(answer) as server:
        assert ask(ServerEngine(server.url)) == reply


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (says(""), "reply was empty"),
        (says(None), "reply was empty"),
        (says("Here is a short caption:", "length"), "empty: the token limit ended it"),
        (says("", "length", reasoning="The user wants"), "reached the token limit while reasoning"),
        (says("<think>The user wants", "length"), "reached the token limit while reasoning"),
        (says("", reasoning_content="A bus."), "wrote only reasoning"),
        (says(None, refusal="Not this one."), "declined: Not this one."),
        (says("A", "content_filter"), "declined: content filter"),
        (says(7), "holds no reply"),
        (Answer({"choices": []}), "holds no reply"),
        (Answer({"error": {"message": "provider down"}}), "provider down"),
        (Answer([b"<html>Log in</html>"]), "is not JSON"),
    ],
)
def test_an_answer_without_a_caption_fails_the_photo_and_says_why(answer, message):
    with MockServer(answer) as server, pytest.raises(PhotoError, match=message):
        ask(ServerEngine(server.url))


def test_an_empty_reply_gets_a_second_chance():
    with MockServer("", "A bus.") as server:
        assert ask(ServerEngine(server.url)) == Reply("A bus.")


@pytest.mark.parametrize(("models", "sent"), [([{"id": "only"}], "only"), (None, None), ([{"name": "odd"}], None)])
def test_a_lone_model_needs_no_name(models, sent):
    with MockServer("A bus.", models=models) as server:
        ask(ServerEngine(server.url))
    assert server.requests[0].body.get("model") == sent


def test_several_models_are_listed_for_the_user_to_choose():
    with MockServer(models=[{"id": "a"}, {"id": "b"}]) as server, pytest.raises(CutlineError, match=r"--model: a, b$"):
        ServerEngine(server.url)


@pytest.mark.parametrize(
    ("model", "size"),
    [
        ({"id": "gemma3:4b"}, 4e9),
        ({"id": "Qwen/Qwen3-VL-30B-A3B-Instruct"}, 30e9),
        ({"id": "llava-onevision-qwen2-0.5b-ov"}, 0.5e9),
        ({"id": "SmolVLM-256M-Instruct-Q8_0.gguf"}, 256e6),
        ({"id": "model.gguf", "meta": {"n_params": 162_974_016}}, 162_974_016),
        ({"id": "gpt-4o-mini"}, None),
        ({"id": "pixtral-4bit"}, None),
    ],
)
def test_size_is_read_from_the_name_or_the_listing(model, size):
    assert parameter_count(model) == size
    with MockServer(models=[model]) as server:
        assert ServerEngine(server.url).capable == (size is None or size > 1e9)
