import json

import pytest
from typer.testing import CliRunner

from cutline import Caption, CutlineError, Record
from cutline.cli.app import app
from cutline.record import ArticleMatch
from tests.newsroom import FakeSiglip, picture, write_corpus

pytest.importorskip("lancedb")


def index(*arguments):
    return CliRunner().invoke(app, ["index", *map(str, arguments)], catch_exceptions=False)


def test_add_search_remove_and_info(tmp_path, monkeypatch):
    monkeypatch.setattr("cutline.encoders.siglip.Siglip", FakeSiglip)
    monkeypatch.chdir(tmp_path)
    corpus = write_corpus(tmp_path / "corpus")
    (corpus.parent / "2.jpg").unlink()
    picture(1).save("copy.png")

    added = index("add", "archive", corpus)
    assert (added.exit_code, "2.jpg: No such file" in added.stderr) == (1, True)
    assert added.stdout == "Articles: 3 added, 0 updated. Photos: 2 added, 0 already there. Failed: 1.\n"

    searched = index("search", "archive", "copy.png", "gone.jpg", "--json")
    found, failed = map(json.loads, searched.stdout.splitlines())
    assert (found["image"], [it["id"] for it in found["articles"]], found["uncertain"]) == ("copy.png", ["a1"], False)
    assert (failed["articles"], searched.exit_code) == ([], 1)

    with pytest.raises(CutlineError, match="has no article a9; nothing was removed"):
        index("remove", "archive", "a1", "a9")
    index("remove", "archive", "a1")
    assert index("search", "archive", "copy.png").stdout == "copy.png: not in the index\n"
    facts = json.loads(index("info", "archive", "--json").stdout)
    assert facts == {"format": 1, "encoder": "fake", "articles": 2, "photos": 1}


def test_a_submission_is_written_and_scored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matches = (ArticleMatch("x", 0.9), ArticleMatch("y", 0.8))
    records = [
        Record(image="queries/q1.jpg", captions=(Caption('A "red", boat.'),), articles=matches),
        Record(image="queries/q2.jpg", captions=(Caption("A bridge."),), articles=matches),
    ]
    (tmp_path / "run.jsonl").write_text("".join(record.to_json() + "\n" for record in records))
    (tmp_path / "truth.csv").write_text("image_index,caption,retrieved_article_id\nq1,A boat.,x\nq2,A bridge.,y\n")

    index("submission", "run.jsonl", "-o", "submission.csv")
    scores = json.loads(CliRunner().invoke(app, ["score", "submission.csv", "truth.csv", "--json"]).stdout)

    header, first, _ = (tmp_path / "submission.csv").read_text().splitlines()
    assert header == f"query_id,{','.join(f'article_id_{rank}' for rank in range(1, 11))},generated_caption"
    assert first == 'q1,x,y,#,#,#,#,#,#,#,#,"A ""red"", boat."'
    assert (scores["map"], scores["recall_1"], scores["recall_10"]) == (0.75, 0.5, 1)
