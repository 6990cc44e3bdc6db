import pytest

from cutline import Captioner
from cutline.news.digest import ANSWERS_TASK, KEYWORDS_TASK, SUMMARY_TASK
from tests.fakes import FakeReader, TextOnlyEngine, line
from tests.mock_server import MockServer
from tests.newsroom import STORY

SCENE = "A woman rows a boat."
FALLBACK = f"{SCENE} Nora Quill won the single sculls at Harwick."
GOOD = "A rower crosses the line. Nora Quill took the title at Harwick by 3 seconds."


def writer(draft):
    replies = {
        SUMMARY_TASK: "Nora Quill won at Harwick, with money from Ida Voss.",
        ANSWERS_TASK: "**Who:** Nora Quill\nWhere: Harwick\nWhen: unknown\nWhy: She trains hard.\nHow: By leading.",
        KEYWORDS_TASK: "PERSON: Nora Quill; Made Up\nGPE: Harwick\nORG: none",
        "Write a news caption": draft,
    }
    return lambda prompt: next((reply for task, reply in replies.items() if task in prompt), SCENE)


@pytest.fixture
def written(caption):
    return lambda draft, **options: caption(TextOnlyEngine(writer(draft), capable=True), **options).captions[0]


def test_the_prompt_has_the_generated_context_a_range_and_no_rejected_name(caption):
    engine = TextOnlyEngine(writer(GOOD), capable=True)
    record = caption(engine, words=104)
    prompt = engine.requests[-1].prompt

    assert "100 to 120 words" in prompt
    assert "Use no names but these: Nora Quill; Harwick" in prompt
    assert "Summary of the article: Nora Quill won at Harwick, with money from […]." in prompt
    assert "Why: She trains hard" in prompt
    assert not [entity.name for entity in record.entities if not entity.selected and entity.name in prompt]
    assert "Made Up" not in [entity.name for entity in record.entities]


def test_a_sound_draft_is_kept_and_cited(written):
    caption = written(f"Here is the rewritten caption:\n\n{GOOD}")

    assert caption.text == GOOD
    assert [(GOOD[it.start : it.end], it.source) for it in caption.evidence] == [
        (words, "article") for words in ("Nora Quill", "the", "at", "Harwick", "by", "3", "seconds")
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "Ida Voss has praised the race.",
        "The race has pleased VOSS greatly.",
        "The race has pleased ida voss greatly.",
        "Pavel Renko has praised the race.",
        "The race was the best in Atlantis.",
        "Nora Quill won the race by 30 seconds.",
        'Nora Quill said the race was "a total joke".',
        "Nora Quill smiles after the race.",
        "She won the race with ease.",
        "Nora Quill lost the single sculls at Harwick.",
        "Nora Quill won the race and then the",
    ],
)
def test_a_sentence_that_the_evidence_does_not_allow_gives_way_to_the_articles(written, sentence):
    assert written(f"{SCENE} {sentence}").text == FALLBACK


@pytest.mark.parametrize(
    "first", ["Nora Quill rows a boat.", "A woman rows a boat at Harwick.", "A woman rows on Sunday."]
)
def test_the_articles_names_date_and_place_are_not_the_photos(written, first):
    assert written(first).text == FALLBACK


def test_a_name_read_in_the_picture_may_open_the_caption_and_has_its_box(written):
    caption = written("Tomas Brandt rows a boat.", lines=[line("BRANDT", (0.1, 0.1, 0.11, 0.11))])

    assert caption.text.startswith("Tomas Brandt rows a boat.")
    assert (caption.evidence[0].source, caption.evidence[0].box) == ("text", (0.1, 0.1, 0.11, 0.11))


def test_only_the_clause_with_the_rejected_name_goes(written):
    draft = f"{SCENE} Nora Quill took the title at Harwick, which pleased Ida Voss."

    assert written(draft).text == f"{SCENE} Nora Quill took the title at Harwick."


def test_enrichment_adds_the_selected_names_that_the_draft_left_out(written):
    caption = written(f"{SCENE} The regatta has drawn large crowds to the river.", words=104)

    assert caption.text.startswith(f"{SCENE} ")
    assert "Nora Quill" in caption.text
    assert "Harwick" in caption.text
    assert 94 <= len(caption.text.split()) <= 114


def test_a_servers_model_goes_through_the_same_gate(photo, siglip):
    answer = writer(f"{GOOD} Ida Voss paid for the race.")
    with MockServer(lambda request: answer(request.prompt)) as server:
        record = Captioner("large", server.url, reader=FakeReader()).caption(photo, article_text=STORY)

    assert record.captions[0].text == GOOD
