from pathlib import Path

import pytest

from cutline.concepts.keyword_tree import read_keyword_tree
from cutline.photos.tags import HIERARCHIES, LIGHTROOM_TREE, SUBJECT, read_tags
from tests.library.commands import edit
from tests.outputs.records import record, write
from tests.photos.samples import needs_exiftool, tag

PHOTO = Path("photos/a.jpg")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sport|Winter|Luge\nSnow", {"winter": ("Sport",), "luge": ("Sport", "Winter")}),
        (
            "[Sport]\n\tWinter\n\t\tLuge\n\tGolf\nSnow",
            {"winter": ("Sport",), "luge": ("Sport", "Winter"), "golf": ("Sport",)},
        ),
        ("Sport\n  Winter\n    Luge", {"winter": ("Sport",), "luge": ("Sport", "Winter")}),
        ("Sport/Winter/Luge\nSport/Winter\nSnow", {"winter": ("Sport",), "luge": ("Sport", "Winter")}),
        ("AC/DC\nconcert\n", {}),
        ("tram|ferry|bus\n", {}),
        ("tram\nferry\n", {}),
    ],
)
def test_a_vocabulary_says_what_stands_above_each_keyword(tmp_path, text, expected):
    (tmp_path / "words.txt").write_text(text)
    assert read_keyword_tree(tmp_path / "words.txt") == expected


def test_the_people_of_a_catalogue_are_never_guessed(cutline):
    Path("words.txt").write_text("[People]\n\tChild\n\tFamily\n\t\tAna Sousa\n[Places]\n\tEiffel Tower\n")
    cutline(f"caption {PHOTO} --vocabulary words.txt")
    assert cutline.options[0].vocabulary == ("Child", "Family", "Eiffel Tower")


@needs_exiftool
class TestWithTags:
    @pytest.mark.parametrize("through", [None, "run.jsonl", "run.csv"])
    def test_the_vocabularys_keywords_fit_into_the_photos_trees(self, cutline, through):
        tag(PHOTO, "-Subject=Skiing", "-HierarchicalSubject=Sport|Skiing", "-TagsList=Sport/Skiing")
        tag(PHOTO, "-XMP-microsoft:LastKeywordXMP=Sport/Skiing")
        Path("words.txt").write_text("Sport|Skiing\nsport|Luge\nSnow\n")
        cutline(f"caption {PHOTO} --vocabulary words.txt " + (f"-o {through}" if through else "--write xmp"))
        if through:
            cutline(f"apply {through} --write xmp --keywords")
        found = read_tags(PHOTO.with_suffix(".xmp"))
        assert [found[name] for name in (SUBJECT, *HIERARCHIES)] == [
            ("Skiing", "Luge", "Snow"),
            ("Sport|Skiing", "Sport|Luge", "Snow"),
            *[("Sport/Skiing", "Sport/Luge", "Snow")] * 2,
        ]

    @pytest.mark.parametrize(
        ("had", "flat", "tree"),
        [
            ("-Subject=Sport|Skiing", ("Sport|Skiing", "Luge"), ("Sport|Skiing", "Sport|Luge")),
            ("-Subject=Skiing", ("Skiing", "Luge"), ("Skiing", "Sport|Luge")),
            ("-HierarchicalSubject=Fun|Sport|Skiing", ("Luge",), ("Fun|Sport|Skiing", "Fun|Sport|Luge")),
        ],
    )
    def test_a_path_is_never_flattened_and_can_be_undone(self, cutline, had, flat, tree):
        before = read_tags(tag(PHOTO, had))
        write(record(PHOTO, keywords=["skiing", "Sport|Luge"]), "embed")
        assert (read_tags(PHOTO)[SUBJECT], read_tags(PHOTO)[LIGHTROOM_TREE]) == (flat, tree)
        cutline("undo")
        assert read_tags(PHOTO) == before

    def test_a_path_typed_into_the_table_is_kept(self, cutline):
        Path("words.txt").write_text("luge")
        cutline(f"caption {PHOTO} --vocabulary words.txt -o run.csv")
        edit("run.csv", "luge", "Sport | Luge")
        cutline("apply run.csv --write embed --keywords")
        assert (read_tags(PHOTO)[SUBJECT], read_tags(PHOTO)[LIGHTROOM_TREE]) == (("Luge",), ("Sport|Luge",))

    @pytest.mark.parametrize("kind", ["embed", "xmp"])
    def test_the_writer_gets_the_owners_keywords_and_not_ours(self, cutline, kind):
        tag(PHOTO, "-Subject=Animals", "-Subject=dust", "-HierarchicalSubject=Animals|Rhinoceros")
        write(record(PHOTO, keywords=["grass", "Weather|Sun", "People|Woman"]), kind)
        Path("photos").rename("pictures")
        cutline("caption pictures -o run.jsonl")
        assert [options.tagged_keywords for options in cutline.options] == [("Rhinoceros", "dust"), ()]
        assert cutline.options[0].tagged is None
        tag(Path("pictures/b.jpg"), *(f"-IPTC:Keywords=k{number}" for number in range(25)))
        cutline("caption pictures -o run.jsonl")
        assert cutline.seen == []
        cutline("caption pictures/b.jpg")
        assert cutline.options[-1].tagged_keywords == tuple(f"k{number}" for number in range(20))
