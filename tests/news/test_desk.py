import pytest

from cutline import CutlineError
from cutline.language.sentences import sentences
from cutline.news.archive.corpus import read_corpus
from cutline.news.archive.database import IndexDatabase
from cutline.news.archive.indexing import add_corpus, encode_photo
from cutline.news.likeness import Likeness
from cutline.pipeline.news.compose import INFERRED, NO_CONTEXT, NO_SCENE
from cutline.pipeline.news.desk import NOT_IN_INDEX, UNRELATED
from tests.fakes import TextOnlyEngine, heeding, line
from tests.newsroom import HEADLINE, STORY, picture, write_corpus
from tests.photos.samples import needs_exiftool, tag

SCENE = "A woman rows a boat."
CONTEXT = STORY.splitlines()[2]


def text_of(record):
    return record.captions[0].text


def cited(record):
    first = record.captions[0]
    return [(first.text[it.start : it.end], it.source) for it in first.evidence]


def sources(record):
    return [record.article_text[slice(*it.span)] for it in record.captions[0].evidence if it.span]


def rejected(record):
    return {entity.name for entity in record.entities if not entity.selected}


def test_what_is_seen_then_context_with_spans(caption):
    record = caption()

    assert text_of(record) == f"{SCENE} {CONTEXT}"
    assert cited(record) == [(words, "article") for words in sources(record)]
    assert "|".join(sources(record)) == (
        "Nora Quill|won the single sculls at|Harwick|on|Sunday|beating|Tomas Brandt|by|3|seconds"
    )
    assert {"Ida Voss", "Tidewater Bank", "2031"} <= rejected(record)


def test_no_sentence_is_better_than_one_that_needs_the_article(caption):
    (written,) = caption(article_text="What now?\nShe said that it was too early to tell. Others agreed.").captions

    assert (written.text, written.warnings) == (SCENE, (NO_CONTEXT,))


@pytest.mark.parametrize("guess", ["Nora Quill", "Ida Voss", "Pavel Renko"])
def test_a_name_that_the_model_guesses_is_not_put_to_the_face(caption, guess):
    engine = heeding(f"{guess} smiles in a boat.", "A person smiles in a boat.")
    assert text_of(caption(engine)) == f"A person smiles in a boat. {CONTEXT}"


@pytest.mark.parametrize("scene", ["A map of the State of Eastmere.", 'A row of boats, one labelled "Swift".'])
def test_a_guess_that_the_model_insists_on_takes_its_sentence_with_it(caption, scene):
    (written,) = caption(scene).captions
    assert (written.text, written.warnings) == (CONTEXT, (NO_SCENE,))


def test_text_in_the_picture_selects_a_name_and_keeps_its_box(caption):
    record = caption('A boat with a sign that reads "Tidewater Bank".', [line("Tidewater Bank")])

    assert "Tidewater Bank" not in rejected(record)
    assert (cited(record)[0], record.captions[0].evidence[0].box) == (("Tidewater Bank", "text"), (0.3, 0.2, 0.7, 0.3))


def test_the_users_context_may_name_who_is_seen(caption):
    record = caption("Tomas Brandt rows a boat.", context="Tomas Brandt")

    assert text_of(record).startswith("Tomas Brandt rows a boat. ")
    assert cited(record)[0] == ("Tomas Brandt", "context")


def test_no_persons_name_is_compared_with_the_picture(caption, siglip):
    caption()

    assert "Harwick" in siglip.texts
    assert not {"Nora Quill", "Tomas Brandt", "Ida Voss"} & set(siglip.texts)


@needs_exiftool
def test_an_old_wire_photo_keeps_its_own_date_and_place(caption, photo):
    editors = "FILE PHOTO: Nora Quill (L) and Pavel Renko wave after a race"
    fields = ["-IPTC:City=Lisbon", "-IPTC:DateCreated=2015:06:21"]
    tag(photo, f"-IPTC:Caption-Abstract={editors}. REUTERS/Mina Oduya/File Photo", *fields)

    record = caption()

    assert text_of(record) == f"{editors}, in Lisbon, on 21 June 2015. {CONTEXT.removeprefix('Nora ')}"
    assert {("Pavel Renko", "metadata"), ("Lisbon", "metadata"), ("21 June 2015", "metadata")} <= set(cited(record))


@needs_exiftool
def test_an_editors_caption_that_is_too_long_keeps_its_marks(caption, photo):
    tag(photo, "-XMP:Description=Nora Quill (L) and Pavel Renko (R) wave to the crowd at the end of a long race.")

    assert text_of(caption(words=12)) == "Nora Quill (L) and Pavel Renko (R) wave to the crowd."


@needs_exiftool
def test_tagged_people_are_direct_evidence(caption, photo):
    tag(photo, "-XMP:PersonInImage=Pavel Renko", "-XMP:PersonInImage=Ida Voss")

    record = caption(engine := TextOnlyEngine("Pavel Renko and Ida Voss row a boat."))

    assert "worked in: Pavel Renko, Ida Voss" in engine.requests[0].prompt
    assert cited(record)[:2] == [("Pavel Renko", "metadata"), ("Ida Voss", "metadata")]


@needs_exiftool
@pytest.mark.parametrize("credit", ["Tidewater Bank", "Mina Oduya/Tidewater Bank"])
def test_the_date_ends_the_scene_and_the_credit_ends_the_caption(caption, photo, credit):
    tag(photo, "-IPTC:By-line=Mina Oduya", f"-IPTC:Credit={credit}", "-IPTC:DateCreated=2015:06:21")

    record = caption("A woman rows a boat on 21 June 2015.")

    assert text_of(record) == f"A woman rows a boat on 21 June 2015. {CONTEXT} (Photo: Mina Oduya/Tidewater Bank)"
    assert cited(record)[-1] == ("Photo: Mina Oduya/Tidewater Bank", "metadata")
    assert "Tidewater Bank" not in rejected(record)
    assert "Photo" not in text_of(caption(words=12))


@pytest.fixture
def sitter(monkeypatch):
    return lambda pronoun: monkeypatch.setattr(Likeness, "_pronoun", lambda *_: pronoun)


def test_a_story_about_one_person_names_the_one_person_in_view_in_one_decoding(caption, sitter):
    sitter("she")
    record = caption(engine := TextOnlyEngine("Nora Quill rows a boat."))

    assert [request.prompt.count("worked in: Nora Quill") for request in engine.requests] == [1]
    assert text_of(record) == f"Nora Quill rows a boat. {CONTEXT.removeprefix('Nora ')}"
    assert (cited(record)[0], sources(record)[0]) == (("Nora Quill", "article"), "Nora Quill")
    assert record.captions[0].warnings == (INFERRED.format("Nora Quill"),)


@pytest.mark.parametrize(
    ("pronoun", "options"),
    [
        (None, {}),
        ("he", {}),
        ("she", {"context": "Ida Voss"}),
        ("she", {"style": "alt"}),
        ("she", {"preset": "paper"}),
        ("she", {"omit": "Quill"}),
        ("she", {"article_text": STORY.replace("wins the sculls", "beats Ida Voss")}),
        ("she", {"article_text": STORY + "Ida Voss was glad. Voss paid. Voss left."}),
    ],
)
def test_otherwise_the_story_puts_no_name_to_the_face(caption, sitter, pronoun, options):
    sitter(pronoun)

    engine = heeding("Nora Quill smiles in a boat.", "A person smiles in a boat.")
    assert text_of(caption(engine, **options)).startswith("A person smiles in a boat")


def test_a_name_in_the_picture_settles_a_story_that_names_its_subject_once(caption, sitter):
    sitter("she")
    story, scene = "The regatta ends\nNora Quill won the single sculls at Harwick.", "Nora Quill rows a boat."
    engine, blind = TextOnlyEngine(scene), TextOnlyEngine(scene)
    caption(engine, [line("Quill")], article_text=story)
    caption(blind, article_text=story)

    assert ["worked in: Nora Quill" in it.requests[0].prompt for it in (engine, blind)] == [True, False]


def test_the_second_sentence_is_the_one_that_tells_the_news(caption):
    news = "Floods have washed away the old stone bridge over the river in the town."
    story = f"Floods wash away old stone bridge?\nMorning came with mist and birdsong on every hill for miles.\n{news}"

    assert text_of(caption(article_text=story)) == f"{SCENE} {news}"


def test_an_unrelated_article_is_left_out(caption):
    story = "Ida Voss raises a tax\nIda Voss has raised the tax on wine in Norway."
    record = caption(article_text=story)

    assert (text_of(record), record.captions[0].warnings, record.entities) == (SCENE, (UNRELATED,), ())
    assert "Ida Voss" in text_of(caption(article_text=story, preset="paper"))
    assert "tax on wine" in text_of(caption(article_text=story, context="Ida Voss"))


def test_omitted_words_stay_out(caption):
    assert "Harwick" not in text_of(caption(omit="harwick"))


def test_further_captions_have_other_context_and_alt_text_has_none(caption):
    first, second, alt = caption(n=2, also=("alt",)).captions

    assert (first.text, alt.text) == (f"{SCENE} {CONTEXT}", SCENE)
    assert second.text == f"{SCENE} {HEADLINE}."


@pytest.mark.parametrize(("words", "context"), [(5, ""), (11, ""), (12, f" {HEADLINE}.")])
def test_a_short_caption_keeps_to_its_limit_in_whole_sentences(caption, words, context):
    assert text_of(caption(words=words)) == SCENE + context


def test_the_scene_makes_room_for_the_sentence_that_has_the_names(caption):
    scene = "A woman rows a boat on a river under a stone bridge."

    assert text_of(caption(scene, words=24)) == f"A woman rows a boat on a river. {CONTEXT}"


def test_the_long_form_meets_its_length_with_the_selected_names_only(caption):
    record = caption(words=104)

    assert 94 <= len(text_of(record).split()) <= 114
    assert [name for name in ("Nora Quill", "Harwick", *rejected(record)) if name in text_of(record)] == [
        "Nora Quill",
        "Harwick",
    ]
    assert len(set(sentences(text_of(record)))) == len(sentences(text_of(record)))


@needs_exiftool
def test_the_long_form_does_not_repeat_the_editors_caption(caption, photo):
    tag(photo, f"-XMP:Description={CONTEXT}")

    assert text_of(caption(words=104)).count("won the single sculls") == 1


def test_the_long_form_never_pads(caption):
    assert text_of(caption(article_text=CONTEXT, words=104)) == f"{SCENE} {CONTEXT}"


def test_a_bad_article_stops_before_the_model_runs(caption, tmp_path):
    engine = TextOnlyEngine()
    with pytest.raises(CutlineError, match="cannot read the article"):
        caption(engine, article=str(tmp_path / "missing.txt"))

    assert engine.requests == []


def test_an_article_file_is_read(caption, tmp_path):
    (tmp_path / "story.txt").write_text(STORY)

    assert text_of(caption(article=str(tmp_path / "story.txt"))) == f"{SCENE} {CONTEXT}"


def test_the_index_gives_the_story_and_the_editors_caption_but_never_a_strangers(caption, photo, siglip, tmp_path):
    pytest.importorskip("lancedb")
    corpus = write_corpus(tmp_path / "corpus")
    corpus.write_text(corpus.read_text().replace('"0.jpg"', '"0.jpg", "caption": "Tomas Brandt (R) rests. (AP Photo)"'))
    with IndexDatabase.writing(tmp_path / "index", siglip.name, siglip.dimensions) as store:
        add_corpus(store, read_corpus(corpus), lambda jobs: [encode_photo(job, siglip) for job in jobs])

    known = caption(index=str(tmp_path / "index"))
    picture(9).save(photo)
    stranger = caption(index=str(tmp_path / "index"))

    assert [match.id for match in known.articles] == ["a0"]
    assert text_of(known).startswith("Tomas Brandt (R) rests. Nora Quill")
    assert (text_of(stranger), stranger.articles, stranger.captions[0].warnings) == (SCENE, (), (NOT_IN_INDEX,))


def test_an_advert_between_the_paragraphs_stays_out_of_the_long_form(caption):
    advert = "The first big mattress deal of the winter has arrived and it is the lowest price ever seen"
    lines = STORY.split("\n")
    story = "\n".join([*lines[:5], advert, *lines[5:7]])

    assert "mattress" not in caption(article_text=story, words=104).captions[0].text


def test_the_unfiltered_preset_selects_the_names_that_the_paper_rejects(caption):
    paper, unfiltered = (caption(words=104, preset=preset).entities for preset in ("paper", "unfiltered"))

    assert not all(entity.selected for entity in paper)
    assert {(it.name, it.score) for it in paper} <= {(it.name, it.score) for it in unfiltered}
    assert {(entity.selected, entity.reason) for entity in unfiltered} == {(True, None)}
