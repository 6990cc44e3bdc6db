"""Make the files beside this script. It must run the code of commit d6c2fb9, never today's:

    git worktree add --detach ../released d6c2fb9
    PYTHONPATH=../released/src:../released:. python tests/released/d6c2fb9/make.py

A test that fails on these files has found a user's data stranded. Mend the product, and leave the files as they are.
"""

import inspect
import json
import os
import pkgutil
import re
import shlex
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import chdir, closing, suppress
from pathlib import Path

import pytest
import torch
import transformers
from PIL import Image
from tests.models import tiny

import cutline as package
from tests import newsroom
from tests.fakes import FakeReader, line
from tests.photos.samples import tag
from tests.released import stored, surface
from tests.released.stored import BY_A_PERSON, CAPTION, EDITED, RELEASE, cutline, set_times

PUBLIC = {
    "cutline": "Caption Captioner CutlineError Evidence Options Record __version__",
    "cutline.datasets": "Dataset Entry Source read_dataset",
    "cutline.encoders.reading": "ReadLine ReadWord Reader",
    "cutline.engines.protocol": "Engine LogitFilter Logits Reply Request SteerableView View",
    "cutline.errors": "CutlineError PhotoError",
    "cutline.metrics": "CiderScorer Comparison Difference Scores Settings overall_score score tokenize",
    "cutline.outputs.plain": "Wording",
}
OPTION_SETS = [
    "photo.png",
    "photo.png -n 3 --style alt --also long --also caption --words 12",
    "photo.png --focus ZULA --context 'Maria, Lisbon, café' --prompt 'Be brief.' --omit man,woman --language French",
    "photo.png --keywords --guided",
    "photo.png --style tags --vocabulary words.txt",
    "photo.png --article story.txt --preset paper",
    "photo.png --index ../news/archive",
    "photo.png --model some/model --engine transformers --device cpu",
    "photo.png --model some/model --server http://server.invalid/v1 --timeout 5",
    "photo.png --model ../training/dirm",
    "table.csv",
]
SMALL = [
    *("model.width=8", "model.feed_forward=8", "data.encoder=siglip", "data.held_out=2", "training.batch_size=4"),
    *("training.learning_rate=0.02", "training.steps=204", "training.check_every=100"),
]
STOPPED_AT = 200


def make_runs(root, patch):
    stored.use_fakes(patch, "A brick shop called Harwick on a street.")
    for kind in ("jsonl", "csv", "tags"):
        (root / kind / "photos").mkdir(parents=True)
        for seed, name in enumerate(("edited", "kept", "rejected")):
            newsroom.picture(seed).resize((48, 32)).save(root / kind / "photos" / f"{name}.jpg")
        if kind == "tags":
            tag(root / kind / "photos/kept.jpg", f"-XMP-dc:Description={BY_A_PERSON}")
        else:
            (root / kind / "photos/kept.txt").write_text(f"{BY_A_PERSON}\n")
    set_times(root)

    def write(command):
        cutline(command)
        set_times(root)
        cutline(command)  # so that the history knows the files by the times that they get when unpacked

    for kind, flags in (("tags", "--write embed --write xmp"), ("jsonl", "-o run.csv --write txt")):
        with chdir(root / kind):
            cutline(f"{CAPTION} -o run.jsonl")
            page = stored.review("run.jsonl")
            page.post("/page/cards/0", json={"action": "edit", "caption": 0, "text": EDITED}).raise_for_status()
            page.post("/page/cards/2", json={"action": "decide", "review": "rejected"}).raise_for_status()
            write(f"{CAPTION} -o run.jsonl {flags} --overwrite")

    with chdir(root / "csv"):
        cutline(f"{CAPTION} -o run.csv")
        table = Path("run.csv").read_bytes().decode()
        table = re.sub(r'(?<=edited.jpg,)("(?:[^"]|"")*"|[^,]*)', f'"{EDITED}"', table, count=1)
        table = re.sub(r'(?<=rejected.jpg,)("(?:[^"]|"")*"|[^,]*)', "", table)
        Path("edited.csv").write_bytes(table.encode())
        write("apply edited.csv --write txt --overwrite")


def make_index(root, patch):
    patch.setattr(stored.SIGLIP, newsroom.FakeSiglip)
    draw = newsroom.picture
    patch.setattr(newsroom, "picture", lambda seed: draw(seed).resize((192, 128)))
    (root / "news").mkdir()
    with chdir(root / "news"):
        cutline(f"index add archive {newsroom.write_corpus(Path('corpus'), 2)}")


def make_training(root, patch):
    """Two runs that were interrupted. Returns each one's command, and the last losses that the release goes on to."""
    from cutline.models.training.loop import Trainer

    patch.setattr(stored.OCR, lambda: FakeReader(line("ZULA")))
    (root / "training/doors").mkdir(parents=True)
    patch.chdir(root / "training")
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = sizes | {"vocab_size": 4, "bos_token_id": None, "eos_token_id": 1, "max_position_embeddings": 4}
    config = transformers.SiglipConfig(text_config=text, vision_config=sizes | {"image_size": 8, "patch_size": 4})
    transformers.SiglipModel(config).save_pretrained("siglip")
    for at in range(10):
        colour = ("red", "blue")[at % 2]
        Image.new("RGB", (32, 32), colour).save(f"doors/{at}.png")
        Path(f"doors/{at}.txt").write_text(f"A {colour} door that says Zula.")

    step, found = Trainer._step, {}

    def step_or_stop(self, stage):
        if self._history.total_steps == STOPPED_AT:
            raise KeyboardInterrupt
        step(self, stage)

    for method, own in (("dirm", ["reinforcement.steps=2"]), ("macap", [])):
        command = shlex.join(["train", method, "--data", "doors", "--out", method, *tiny.flags(method, *SMALL, *own)])
        with patch.context() as stopping, suppress(AssertionError):
            stopping.setattr(Trainer, "_step", step_or_stop)
            cutline(command)
        shutil.copytree(method, "stopped", ignore=shutil.ignore_patterns("curves.png"))
        cutline(command)
        checks = stored.json_lines(f"{method}/history.jsonl")
        losses = next(check["losses"] for check in checks if check["step"] > STOPPED_AT)
        found[method] = {"command": command, "steps": [check["step"] for check in checks], "losses": losses}
        shutil.rmtree(method)
        Path("stopped").rename(method)
    return found


def make_fingerprints(root):
    (root / "options").mkdir()
    with chdir(root / "options"):
        Image.new("RGB", (32, 32), "red").save("photo.png")
        Path("story.txt").write_text(newsroom.STORY)
        Path("words.txt").write_text("boat\nriver\n")
        Path("table.csv").write_text("image,context,article\nphoto.png,Nora Quill,story.txt\n")
        set_times(root)
        return {arguments: stored.settings_fingerprint(arguments) for arguments in OPTION_SETS}


def list_python_names():
    found = {}
    for path in (f"{module}:{name}" for module, names in PUBLIC.items() for name in names.split()):
        facts = found[path] = surface.python_name(path)
        if not inspect.isclass(owner := pkgutil.resolve_name(path)):
            continue
        ours = [vars(base) for base in owner.__mro__ if base.__module__.startswith("cutline")]
        facts["members"] = [name for name in facts["members"] if any(name in members for members in ours)]
        if getattr(owner, "_is_protocol", False):
            facts["positional"] = facts["keywords"] = facts["required"] = []
        for name in facts["members"]:
            if inspect.isfunction(getattr(owner, name)):
                found[f"{path}.{name}"] = surface.python_name(f"{path}.{name}")
    return {path: {key: names for key, names in facts.items() if names} for path, facts in found.items()}


def pack(root):
    """The reverse of `stored.unpack`. The history is kept as SQL, in which its paths can be replaced."""
    here = stored.places(root)

    def unplaced(text):
        for placeholder, value in here.items():
            text = text.replace(value, placeholder)
        return text

    with closing(sqlite3.connect(root / "state/history.sqlite")) as history:
        pragmas = [(name, *history.execute(f"PRAGMA {name}").fetchone()) for name in ("journal_mode", "user_version")]
        script = "\n".join([*(f"PRAGMA {name} = {value};" for name, value in pragmas), *history.iterdump(), ""])
    script = re.sub(r"X'(\w+)'", lambda blob: f"CAST('{bytes.fromhex(blob[1]).decode()}' AS BLOB)", script)
    (root / "state/history.sql").write_text(unplaced(script), encoding="utf-8")
    for description in root.glob("training/*/run.json"):
        description.write_text(unplaced(description.read_text()))
    for journal in list(root.glob("state/*.jsonl")):
        journal.rename(journal.with_name(unplaced(journal.name)))
    shutil.rmtree(RELEASE / "files", ignore_errors=True)
    shutil.copytree(root, RELEASE / "files", ignore=shutil.ignore_patterns("history.sqlite*", "*.lock"))
    for path in (RELEASE / "files").rglob("*"):
        assert path.is_dir() or root.parent.name.encode() not in path.read_bytes(), f"{path} names its folder"


def save(name, entries):
    rows = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    (RELEASE / f"{name}.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")


def main():
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=Path(package.__file__).parent, text=True)
    assert commit.startswith(RELEASE.name), __doc__
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / "files"
        os.environ.update(stored.environment(root))
        for make in (make_runs, make_index):
            with pytest.MonkeyPatch.context() as patch:
                make(root, patch)
        with pytest.MonkeyPatch.context() as patch:
            save("training", make_training(root, patch))
        save("fingerprints", make_fingerprints(root))
        save("python", list_python_names())
        save("commands", surface.commands())
        with chdir(root):
            save("routes", surface.routes("jsonl/run.jsonl"))
        pack(root)


if __name__ == "__main__":
    main()
