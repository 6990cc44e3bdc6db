"""VG-Cap on OpenEvents."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from cutline import metrics
from cutline.cli.app import app as cutline
from cutline.cli.score import show_notes
from cutline.errors import CutlineError
from recipes.papers.command import main, recipe
from recipes.papers.tables import show_table

SUBMISSION = "submission.csv"
COLUMNS = ("map", "recall_1", "recall_10", "clip_score", "cider", "overall")
PUBLISHED = (None, None, None, "0.858", "0.265", "0.6219")

Queries = Annotated[Path, Argument(help="The folder of query photos, each named by its id.")]
Work = Annotated[Path, Argument(help="The folder for the index, the records and the submission.")]
app = recipe(__doc__)


@app.command(context_settings={"ignore_unknown_options": True})
def run(
    database: Annotated[Path, Argument(help="database.json, with its unpacked photos beside it.")],
    queries: Queries,
    work: Work,
    flags: Annotated[list[str] | None, Argument(help="Flags for `cutline caption`, such as --server.")] = None,
) -> None:
    """Index the articles, caption the queries and write a submission. After a stop, the same command goes on."""
    if not queries.is_dir():
        raise CutlineError(f"there is no folder {queries}")
    work.mkdir(parents=True, exist_ok=True)
    archive, records = work / "archive", work / "run.jsonl"
    steps = [
        ["index", "add", archive, database],
        ["caption", queries, "--index", archive, "--words", 104, "--preset", "paper", "-o", records, *(flags or ())],
        ["index", "submission", records, "-o", work / SUBMISSION],
    ]
    # A step that could not read some photo has status 1, and the rest of its work is done.
    statuses = [cutline(list(map(str, step)), prog_name="cutline", standalone_mode=False) or 0 for step in steps]
    raise Exit(max(statuses))


@app.command()
def table(
    truth: Annotated[Path, Argument(help="The queries' captions and articles, such as gt_train.csv.")],
    queries: Queries,
    work: Work,
    clip_model: Annotated[str, Option(metavar="MODEL", help="For CLIPScore: a name on the hub, or a folder.")] = "clip",
) -> None:
    """Print the submission's scores beside the published ones."""
    if not (work / SUBMISSION).is_file():
        raise CutlineError(f"{work} has no {SUBMISSION}; the recipe's run command writes it")
    scores = metrics.score(work / SUBMISSION, truth, metrics.Settings(clip_model=clip_model, images=queries))
    title = (
        f"Our figures are for {len(scores.per_image):,} queries of {truth.name}. "
        "The paper's, in brackets, are for the public test set, with larger models."
    )
    show_table(title, COLUMNS, [("VG-Cap", scores.corpus, PUBLISHED)], percent=False)
    show_notes(scores)


if __name__ == "__main__":
    main(app)
