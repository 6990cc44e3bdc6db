"""One long-lived ExifTool process, since starting one costs as much as a dozen reads."""

import atexit
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from cutline.errors import CutlineError, PhotoError

INSTALL = {
    "darwin": "brew install exiftool",
    "win32": "winget install OliverBetz.ExifTool",
    "apt": "sudo apt install libimage-exiftool-perl",
    "dnf": "sudo dnf install perl-Image-ExifTool",
    "pacman": "sudo pacman -S perl-image-exiftool",
    "zypper": "sudo zypper install exiftool",
    "apk": "sudo apk add exiftool",
}
TIMEOUT_SECONDS = 300

# ExifTool waits for ever at the end of its input. This relay tells it to leave, even after we are killed outright.
RELAY = r"""
import os
while data := os.read(0, 65536):
    while data:
        data = data[os.write(1, data):]
os.write(1, b"\n-stay_open\nFalse\n")
"""


def available() -> bool:
    return _shared.running or shutil.which("exiftool") is not None


def require(purpose: str = "writing metadata") -> None:
    """Stop with the command that installs ExifTool on this system, unless it is there."""
    if not available():
        command = INSTALL.get(sys.platform) or next((line for tool, line in INSTALL.items() if shutil.which(tool)), "")
        cure = f"run: {command}" if command else "on Debian or Ubuntu, install libimage-exiftool-perl"
        raise CutlineError(f"{purpose} needs ExifTool (exiftool.org), which is not on the PATH; {cure}")


def execute(*arguments: str | os.PathLike[str]) -> tuple[str, str]:
    """Run one command, and return what it printed and its complaints. No argument may hold a line break."""
    return _shared.execute([os.fsencode(argument) for argument in arguments])


@contextmanager
def safe_path(path: Path) -> Iterator[Path]:
    """`path`, or a copy of it if its name would not survive in ExifTool's list of arguments, one a line."""
    if not re.search(r"[\r\n]|\s$", str(path.absolute())):
        yield path.absolute()
        return
    with tempfile.TemporaryDirectory(prefix="cutline-") as scratch:
        yield shutil.copyfile(path, Path(scratch, "copy"))


class _Process:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._children: tuple[subprocess.Popen[bytes], subprocess.Popen[bytes]] | None = None

    @property
    def running(self) -> bool:
        return self._children is not None

    def execute(self, arguments: list[bytes]) -> tuple[str, str]:
        with self._lock:
            relay, tool = self._children = self._children or self._start()
            watchdog = threading.Timer(TIMEOUT_SECONDS, tool.kill)
            watchdog.daemon = True
            watchdog.start()
            try:
                return self._send(cast(IO[bytes], relay.stdin), cast(IO[bytes], tool.stdout), arguments)
            except BaseException as error:
                self.stop()  # or the next command would read the rest of this one's answer
                if isinstance(error, OSError | EOFError):
                    raise PhotoError("ExifTool stopped while it worked on the file") from error
                raise
            finally:
                watchdog.cancel()

    def stop(self) -> None:
        children, self._children = self._children or (), None
        for child in children:
            child.kill()
            with suppress(OSError), child:  # leaving closes its pipes and waits for it
                pass

    @staticmethod
    def _send(commands: IO[bytes], answers: IO[bytes], arguments: list[bytes]) -> tuple[str, str]:
        commands.write(b"\n".join([*arguments, b"-execute\n"]))
        commands.flush()
        printed: list[str] = []
        complaints: list[str] = []
        while line := answers.readline().decode(errors="surrogateescape"):
            if line.rstrip() == "{ready}":
                return "".join(printed), "".join(complaints)
            (complaints if line.startswith(("Error", "Warning")) else printed).append(line)
        raise EOFError

    @staticmethod
    def _start() -> tuple["subprocess.Popen[bytes]", "subprocess.Popen[bytes]"]:
        require()
        # A user's own configuration could redefine tags, and Perl complains of a locale that is not installed.
        command = [shutil.which("exiftool") or "", "-config", "", "-stay_open", "True", "-@", "-"]
        names = ["-common_args", "-charset", "filename=utf8"] if os.name == "nt" else []
        pipe = subprocess.PIPE
        relay = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", RELAY],
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        tool = subprocess.Popen(
            command + names,
            stdin=relay.stdout,
            stdout=pipe,
            stderr=subprocess.STDOUT,
            env=os.environ | {"LC_ALL": "C"},
            start_new_session=True,
        )
        cast(IO[bytes], relay.stdout).close()
        return relay, tool


_shared = _Process()
atexit.register(_shared.stop)
