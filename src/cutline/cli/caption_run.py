"""What `cutline caption` does once its flags are read: run the batch, and show it."""

from collections.abc import Callable
from functools import partial

from cutline.cli.progress import showing_progress
from cutline.errors import note
from cutline.library.cluster import Cluster
from cutline.library.jobs import SupportsCaption, crashed
from cutline.library.local import LocalWorkers, in_pairs
from cutline.library.run import BatchConfig, Workers, open_batch
from cutline.outputs.terminal import show
from cutline.store.targets import Result


def caption_all(
    config: BatchConfig,
    make_captioner: Callable[[], SupportsCaption],
    *,
    as_json: bool = False,
    cluster: Cluster | None = None,
    pairs: bool = False,
) -> None:
    workers: Workers
    if cluster:
        workers = partial(cluster.map, partial(LocalWorkers, make_captioner), give_up=crashed)
    else:
        workers = partial(in_pairs, make_captioner) if pairs else LocalWorkers(make_captioner)
    stores = bool(config.outputs.files or config.outputs.kinds)
    explained = False

    def on_result(result: Result) -> None:
        nonlocal explained
        if result.record is None and not explained:
            explained = True
            note(f"{result.image} has nothing to fill, so it is skipped, as is any like it (see --overwrite)")
        if result.record and as_json:
            print(result.record.to_json(), flush=True)
        elif result.record and result.fresh and not result.record.error:
            progress.hide()
            show(result.record, with_name=[result.image] != list(config.paths))
        progress.add(result)

    with open_batch(config) as batch:
        quiet, dry_run = batch.total == 1 and not stores, config.outputs.dry_run
        with showing_progress(batch.total, dry_run=dry_run, as_json=as_json, quiet=quiet, resumable=stores) as progress:
            batch.run(workers, on_result)
