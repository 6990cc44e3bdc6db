import pytest

from cutline.metrics import overall_score, score
from cutline.metrics.retrieval import retrieval


@pytest.mark.parametrize(
    ("parts", "published"), [((0.992, 0.985, 1.0, 0.858, 0.265), 0.6219), ((0.991, 0.989, 0.995, 0.826, 0.210), 0.5501)]
)
def test_the_published_overall_scores(parts, published):
    assert overall_score(*parts) == pytest.approx(published, abs=0.0015)
    assert overall_score(*parts, valid_share=0.5) == pytest.approx(published / 2, abs=0.0015)


def test_one_part_of_0_makes_the_overall_score_0():
    assert overall_score(1, 1, 1, 1, 0) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("ranking", "right", "expected"),
    [
        ("abc", "a", [1, 1, 1]),
        ("abc", "c", [1 / 3, 0, 1]),
        ("aab", "a", [1, 1, 1]),
        ("abcdefghijk", "k", [0, 0, 0]),
        ("", "a", [0, 0, 0]),
        ("abc", "ac", [(1 + 2 / 3) / 2, 1, 1]),
    ],
)
def test_map_and_recall(ranking, right, expected):
    assert [measure.corpus for measure in retrieval([list(ranking)], [list(right)]).values()] == pytest.approx(expected)


def test_an_openevents_submission(tmp_path):
    ranks = ",".join(f"article_id_{rank}" for rank in range(1, 11))
    (tmp_path / "submission.csv").write_text(
        f"query_id,{ranks},generated_caption\nq1,a{',#' * 9},A flood.\nq2{',#' * 9},b,A fire.\nq3{',#' * 10},A vote.\n"
    )
    (tmp_path / "truth.csv").write_text("image_index,caption,retrieved_article_id\nq1,A flood.,a\nq2,Fire,b\nq3,Vote,c")
    scores = score(tmp_path / "submission.csv", tmp_path / "truth.csv")
    assert [scores[name] for name in ("map", "recall_1", "recall_10")] == pytest.approx([1.1 / 3, 1 / 3, 2 / 3])


def test_search_results_without_captions_get_only_retrieval_scores():
    found = [{"image": "queries/q1.jpg", "articles": [{"id": "b", "score": 0.9}, {"id": "a", "score": 0.8}]}]
    scores = score(found, {"q1": {"caption": "A flood.", "article_id": "a"}})
    assert scores.corpus == {"map": 0.5, "recall_1": 0, "recall_10": 1}
