import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.errors import CutlineError
from cutline.tables import parse_table, read_table

COLUMNS = {"image": ["image", "file_name"], "caption": ["caption", "text"]}
CLEAN = 'image,caption\na.jpg,"A café, at night"\nb.jpg,A dog\n'


def pairs(rows):
    return [(row.cells["image"], row.cells["caption"]) for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        "image;caption\na.jpg;A café, at night\nb.jpg;A dog".encode(),
        "sep=;\nimage;caption\na.jpg;A café, at night\n;\n\nb.jpg;A dog\n \n".encode(),
        "image\tcaption\na.jpg\tA café, at night\nb.jpg\tA dog\n".encode(),
        "image| n| caption\na.jpg| 0| A café, at night\nb.jpg| 0| A dog\n".encode(),
        'My photos,,\n,,\n Text ,File Name,\n"A café, at night",a.jpg,\nA dog,b.jpg,,\n'.encode(),
        ',FILENAME,Caption\n0, a.jpg , "A café, at night" \n,FILENAME,Caption\n1,b.jpg,A dog\n'.encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content)
    assert pairs(read_table(path, COLUMNS)) == [("a.jpg", "A café, at night"), ("b.jpg", "A dog")]


def test_rows_know_their_lines_and_keep_other_columns():
    text = 'Title\nimage,Caption,caption,Taken By,ID\n\na.jpg,"two\nlines",again,Ann,7\nb.jpg\n'
    first, second = parse_table(text, "t.csv", COLUMNS, optional={"key": ["id"], "date": ["date"]})
    assert (first.line, second.line) == (4, 6)
    assert first.cells == {
        "image": "a.jpg",
        "caption": "two\nlines",
        "caption_2": "again",
        "taken_by": "Ann",
        "key": "7",
    }
    assert second.cells == {"image": "b.jpg", "caption": "", "caption_2": "", "taken_by": "", "key": ""}


@pytest.mark.parametrize("captions", [['"Stop" it says', "A dog"], ['"Stop it says', 'A pipe of 12"']])
def test_quotes_in_a_tsv_written_by_a_script_are_text(captions):
    text = f"image\tcaption\na\t{captions[0]}\nb\t{captions[1]}\n"
    assert pairs(parse_table(text, "t.tsv", COLUMNS)) == [("a", captions[0]), ("b", captions[1])]


def test_a_cell_may_hold_a_whole_book():
    assert len(parse_table("image,text\na," + "x" * 200_000, "t.csv", COLUMNS)[0].cells["caption"]) == 200_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"t.csv, line 1: found no header with a column for image \(image, file_name\) and caption"),
        ("image,caption\na,fine\nb,one, two\n", "t.csv, line 3: 3 cells under 2 headings"),
        ('image,caption\na,fine\nb,"open\nc,"next"\n', "t.csv, line 3: a quoted cell is not closed"),
    ],
)
def test_a_broken_table_gives_its_name_the_line_and_the_cause(text, message):
    with pytest.raises(CutlineError, match=message):
        parse_table(text, "t.csv", COLUMNS)


@given(st.lists(st.text('ab ,;|"\né東'), max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_wrote_reads_back(captions, separator):
    written = io.StringIO()
    csv.writer(written, delimiter=separator, lineterminator="\n").writerows([COLUMNS, *enumerate(captions)])
    expected = [(str(number), caption.strip()) for number, caption in enumerate(captions)]
    assert pairs(parse_table(written.getvalue(), "t.csv", COLUMNS)) == expected


@pytest.mark.parametrize("names", [("a.jpg", "b.jpg"), ("17", "18")])
@pytest.mark.parametrize("rest", ["at a wet crossing", "at a crossing, in the rain", "at night, wet, cold", "outside"])
def test_a_caption_that_runs_on_to_a_second_line_is_named(names, rest):
    with pytest.raises(CutlineError, match=r"t.csv, line 3: .* names no image"):
        parse_table(f"image,caption\n{names[0]},a bus waits\n{rest}\n{names[1]},two dogs\n", "t.csv", COLUMNS)


def test_names_with_spaces_are_no_run_ons():
    assert len(parse_table("image,caption\nMy dog.jpg,A dog\nb.jpg\n7,A cat\n", "t.csv", COLUMNS)) == 3


def test_a_header_that_was_sorted_with_the_rows_is_named():
    with pytest.raises(CutlineError, match="line 1: a row stands above the header; move line 2"):
        parse_table("a.jpg,A dog\nimage,caption\nz.jpg,A cat\n", "t.csv", COLUMNS)


def test_a_sheet_saved_with_all_its_columns_reads_without_filling_them_in():
    (row,) = parse_table("image," + "," * 16_382 + "caption\na.jpg\n", "t.csv", COLUMNS)
    assert (pairs([row]), len(row.cells)) == ([("a.jpg", "")], 101)
