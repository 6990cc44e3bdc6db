"""Where MMF keeps features: a folder with NAME.npy and NAME_info.npy, or an LMDB store with a pickle under NAME."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cutline.datasets.matching import plain_id
from cutline.errors import CutlineError, describe, require_extra
from cutline.photos.fingerprint import stamp
from cutline.training.data.example import Example
from cutline.training.pickles import load_npy, load_pickle

LMDB_FILE = "data.mdb"

Fields = dict[str, Any]
"""All that is stored of one image, under MMF's names."""


class MmfStore(ABC):
    def __init__(self, path: Path, names: Collection[str]) -> None:
        if not names:
            raise CutlineError(
                f"found no features in {path}: expected bottom-up .tsv files, an .lmdb store, or MMF's .npy files"
            )
        self.path, self._names = path.resolve(), set(names)
        stems = {name: plain_id(name.rpartition("/")[2]) for name in names}
        uses = Counter(stems.values())
        self._by_stem = {stem: name for name, stem in stems.items() if uses[stem] == 1}

    def find(self, example: Example) -> str | None:
        """TextCaps' names are paths such as train/ID, and COCO's are numbers or the photos' names."""
        if (name := example.image.rpartition(".")[0]) in self._names:
            return name
        return self._by_stem.get(plain_id(example.stem)) or self._by_stem.get(plain_id(example.id or ""))

    @abstractmethod
    def identity(self, name: str) -> object: ...

    @abstractmethod
    def read(self, name: str) -> Fields: ...


def is_lmdb(path: Path) -> bool:
    return (path / LMDB_FILE).is_file() or (path.is_file() and path.suffix.lower() in (".lmdb", ".mdb"))


def open_store(path: Path) -> MmfStore:
    return _Lmdb(path) if is_lmdb(path) else _Folder(path)


class _Folder(MmfStore):
    def __init__(self, path: Path) -> None:
        files = (file for file in path.rglob("*.npy") if not file.stem.endswith("_info"))
        super().__init__(path, [file.relative_to(path).with_suffix("").as_posix() for file in files])

    def identity(self, name: str) -> object:
        return str(self.path), name, stamp(self.path / f"{name}.npy"), stamp(self.path / f"{name}_info.npy")

    def read(self, name: str) -> Fields:
        info = self.path / f"{name}_info.npy"
        return (_fields(load_npy(info)) if info.exists() else {}) | _fields(load_npy(self.path / f"{name}.npy"))


class _Lmdb(MmfStore):
    def __init__(self, path: Path) -> None:
        self._file = path / LMDB_FILE if path.is_dir() else path
        self._stamp = stamp(self._file)
        with self._transaction() as transaction:
            keys = transaction.cursor().iternext(values=False)
            super().__init__(path, [key.decode("utf-8", "surrogateescape") for key in keys if key != b"keys"])

    def identity(self, name: str) -> object:
        return str(self.path), name, self._stamp

    def read(self, name: str) -> Fields:
        with self._transaction() as transaction:
            content = transaction.get(name.encode("utf-8", "surrogateescape"))
        return _fields(load_pickle(content, f"{name} in {self.path}"))

    @contextmanager
    def _transaction(self) -> Iterator[Any]:
        require_extra("train", "an LMDB store", "lmdb")
        import lmdb

        try:
            # Without a lock file, so that the store may lie on a disk that is read-only.
            with lmdb.open(str(self._file), subdir=False, readonly=True, lock=False, readahead=False) as store:
                # The file is mapped into memory, and reading past its end would kill the process.
                if (store.info()["last_pgno"] + 1) * store.stat()["psize"] > self._file.stat().st_size:
                    raise CutlineError(f"{self._file} is cut short; download or unpack it again")
                with store.begin() as transaction:
                    yield transaction
        except lmdb.Error as error:
            raise CutlineError(f"cannot read the LMDB store {self._file}: {describe(error)}") from error


def _fields(content: Any) -> Fields:
    """Some files hold a dictionary where others hold the vectors, and a store wraps either in one more."""
    if not isinstance(content, dict):
        return {"features": content}
    if isinstance(content.get("features"), dict):
        return {name: value for name, value in content.items() if name != "features"} | _fields(content["features"])
    return content
