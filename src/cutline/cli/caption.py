"""`cutline caption`"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from cutline.cli import flags
from cutline.errors import CutlineError
from cutline.files import text_or_file
from cutline.options import ModelConfig, Options, Preset
from cutline.record import Style

if TYPE_CHECKING:
    from cutline.library.output_config import OutputConfig


@flags.group("model", flags.model_config)
@flags.group("outputs", flags.output_config)
def caption(
    *,
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Photos, folders, wildcards or a CSV.")],
    n: Annotated[int, typer.Option("-n", metavar="K", help="Up to K captions that differ.")] = 1,
    style: Annotated[
        Literal[Style, "tags"],
        typer.Option(help="A sentence, alt text, a paragraph, the picture's text, a short title, or keywords."),
    ] = "caption",
    also: Annotated[list[str] | None, typer.Option(metavar="STYLE", help="A further style. May be repeated.")] = None,
    words: Annotated[int | None, typer.Option(metavar="N", help="At most N words.")] = None,
    focus: Annotated[str | None, typer.Option(metavar="TEXT", help="Write about this text in the picture.")] = None,
    context: Annotated[str | None, typer.Option(metavar="TEXT", help='What you know: "Maria, Lisbon, 2019".')] = None,
    prompt: Annotated[str | None, typer.Option(metavar="TEXT|@FILE", help="An instruction for the model.")] = None,
    subject: Annotated[
        str | None, typer.Option(metavar="TEXT", help='Call the subject this: "ohwx dog". Needs a larger model.')
    ] = None,
    template: Annotated[
        str | None, typer.Option(metavar="TEXT|@FILE", help='A house style: "{caption} {city}. Photo: {creator}".')
    ] = None,
    gps: Annotated[bool, typer.Option("--gps", help="Name the town and country at the photo's GPS position.")] = False,
    omit: Annotated[list[str] | None, typer.Option(metavar="WORDS", help="Words never to write, with commas.")] = None,
    language: Annotated[str | None, typer.Option(metavar="NAME", help="Such as French. Needs a larger model.")] = None,
    keywords: Annotated[bool, typer.Option("--keywords", help="Add keywords, each with a score.")] = False,
    vocabulary: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own list of keywords.")] = None,
    guided: Annotated[bool, typer.Option("--guided", help="Let the keywords guide the caption's words.")] = False,
    article: Annotated[str | None, typer.Option(metavar="FILE|URL", help="The photo's news story.")] = None,
    index: Annotated[str | None, typer.Option(metavar="DIR", help="Find the photo's story in this index.")] = None,
    preset: Annotated[Preset, typer.Option(help="paper: VG-Cap alone. unfiltered: with every name too.")] = "default",
    model: ModelConfig,
    as_json: Annotated[bool, typer.Option("--json", help="Print one record a line, with the evidence.")] = False,
    outputs: "OutputConfig",
    recaption: Annotated[
        bool, typer.Option("--recaption", help="On resuming, redo what an earlier writer made and nobody reviewed.")
    ] = False,
    ray: flags.Ray = None,
) -> None:
    """Caption photos.

    \b
      cutline caption photo.jpg
      cutline caption shopfronts/ -n 3 --json
      cutline caption maria.jpg --style alt --context "Maria, Lisbon, 2019"
      cutline caption Pictures/ --also alt --write xmp -o run.jsonl
    """
    from cutline.cli.caption_run import caption_all
    from cutline.concepts.keyword_list import read_vocabulary
    from cutline.concepts.keyword_tree import read_keyword_tree, without_names
    from cutline.library.cluster import Cluster
    from cutline.library.run import BatchConfig
    from cutline.pipeline.captioner import Captioner
    from cutline.pipeline.house_style import require_sources

    if template and style == "tags":
        raise CutlineError("--template goes round a caption, and --style tags writes none")
    if recaption and not outputs.files:
        raise CutlineError("--recaption resumes a run, so it needs that run's -o")
    also_tags = "tags" in (also or ())
    keywords = keywords or also_tags
    tree = read_keyword_tree(vocabulary) if vocabulary else {}
    options = Options(
        n=n,
        style="caption" if style == "tags" else style,
        also=cast(tuple[Style, ...], tuple(it for it in also or () if it != "tags")),  # Options checks them
        words=words,
        focus=focus,
        context=context,
        prompt=text_or_file(prompt),
        subject=subject,
        template=text_or_file(template),
        gps=gps,
        omit=tuple(omit or ()),
        article=article,
        index=index,
        preset=preset,
        language=language,
        keywords=keywords or style == "tags",
        vocabulary=without_names(read_vocabulary(vocabulary), tree) if vocabulary else (),
        guided=guided,
    )
    require_sources(options)
    outputs = outputs.with_keywords(keywords or bool(vocabulary), as_caption=style == "tags", after_caption=also_tags)
    config = BatchConfig(
        paths=paths, options=options, model=model, outputs=outputs, recaption=recaption, keyword_tree=tree
    )
    cluster = Cluster(ray, gpus=model.device == "cuda") if ray else None
    caption_all(config, partial(Captioner, model), as_json=as_json, cluster=cluster, pairs=model.is_default)
