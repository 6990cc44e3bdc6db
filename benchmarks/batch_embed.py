"""Embed into a copy of each photo in a folder, and list every tag that differs. Exiv2 reads the caption back.

    python -m benchmarks.batch_embed FOLDER

The listings come from a plain `exiftool` call, so they share nothing with Cutline's own check.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from cutline.errors import PhotoError
from cutline.photos.decode import decode
from cutline.photos.find import find_photos
from tests.outputs.records import record, write

TEXT = "Crème brûlée, مقهى في القاهرة, 東京 🎉"


def listings(folder):
    command = ["exiftool", "-json", "-a", "-u", "-n", "-e", "-G1:4", "-ext", "*", folder]
    files = json.loads(subprocess.run(command, capture_output=True).stdout)
    # "IPTC:Copy1:Keywords" is the second of its name; the numbers shift when a tag is added.
    return {
        Path(tags.pop("SourceFile")): Counter(
            (f"{k.split(':')[0]}:{k.split(':')[-1]}", str(v)) for k, v in tags.items()
        )
        for tags in files
    }


def looks(path):
    try:
        pixels = decode(path, max_side=10**6).tobytes()
    except PhotoError as error:
        pixels = str(error)
    return hash(pixels), path.stat().st_mode, path.stat().st_mtime_ns


def exiv2_reads_it(path):
    read = subprocess.run(["exiv2", "-K", "Xmp.dc.description", "-Pv", path], capture_output=True)
    return f'lang="x-default" {TEXT}' in read.stdout.decode(errors="replace")


def main(source, folder):
    photos = [shutil.copyfile(path, folder / Path(path).name) for path in find_photos([source])]
    before, looked = listings(folder), [looks(path) for path in photos]
    for path in photos:
        if error := write(record(path, TEXT, alt=TEXT, long=TEXT, keywords=["مقهى"]), "embed", overwrite=True).error:
            print(error)
    differing = defaultdict(set)
    for path, after in listings(folder).items():
        for tag, _ in (before[path] - after) + (after - before[path]):
            differing[tag].add(path.name)
    for tag, names in sorted(differing.items()):
        print(f"{len(names):3} {tag}  {' '.join(sorted(names)) if len(names) < 4 else ''}")
    same = sum(looks(path) == then for path, then in zip(photos, looked, strict=True))
    print(f"Pixels, permissions and modification time are as before in {same} of {len(photos)} files.")
    unread = [path.name for path in photos if not exiv2_reads_it(path)]
    print(f"Exiv2 reads the caption unchanged from {len(photos) - len(unread)}; not from: {' '.join(unread)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as copies, tempfile.TemporaryDirectory() as state:
        os.environ["CUTLINE_STATE"] = state
        main(sys.argv[1], Path(copies))
