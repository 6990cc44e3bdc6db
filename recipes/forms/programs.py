"""Take a picture of each program's first window, without its frame, as app catalogues do.

python -m recipes.forms.programs PICTURES PACKAGE...

labels.tsv names the packages, which are those of Debian 12. Install them, with xvfb, xdotool, xterm and dbus.
A package with no window gives its --help in a terminal. Some call home, so run this under `unshare --net`.
"""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import ImageGrab

SCREEN, SECONDS = (800, 600), 7


def output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def command_of(package: str) -> list[str]:
    entries = re.findall(r"(?m)^/usr/share/applications/.*\.desktop$", output("dpkg", "-L", package))
    found = entries and re.search(r"(?m)^Exec=(\S+)", Path(entries[0]).read_text())
    return [found[1]] if found else ["xterm", "-hold", "-fa", "Mono", "-fs", "10", "-e", package, "--help"]


def capture(package: str, path: Path) -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        command, env = ["dbus-run-session", *command_of(package)], os.environ | {"HOME": home}
        program = subprocess.Popen(command, env=env, cwd=home, start_new_session=True, stderr=subprocess.DEVNULL)
        time.sleep(SECONDS)
        if windows := output("xdotool", "search", "--onlyvisible", "--maxdepth", "1", "--name", ".").split():
            geometry = output("xdotool", "getwindowgeometry", "--shell", windows[-1])
            x, y, width, height = map(int, re.findall(r"=(-?\d+)", geometry)[1:5])
            ImageGrab.grab((max(x, 0), max(y, 0), min(x + width, SCREEN[0]), min(y + height, SCREEN[1]))).save(path)
        os.killpg(program.pid, signal.SIGKILL)
        program.wait()


if __name__ == "__main__":
    (folder := Path(sys.argv[1]) / "programs").mkdir(exist_ok=True)
    for name in sys.argv[2:]:
        if not (folder / f"{name}.png").exists():
            screen = f"-screen 0 {SCREEN[0]}x{SCREEN[1]}x24"
            with subprocess.Popen(["Xvfb", "-displayfd", "1", *screen.split()], stdout=subprocess.PIPE, text=True) as x:
                os.environ["DISPLAY"] = f":{x.stdout.readline().strip()}"
                try:
                    capture(name, folder / f"{name}.png")
                finally:
                    x.terminate()
