"""Kill a run that writes every output at 20 random moments, and check every file after each kill.

python -m benchmarks.batch_kills
"""

import tempfile
from pathlib import Path

from tests.library.killing import kill_repeatedly

KILLS, PHOTOS = 20, 12

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        progress = kill_repeatedly(Path(folder), KILLS, PHOTOS)
    print(f"{len(progress)} kills, with these numbers of {PHOTOS} records stored: {progress}")
    print("No file was damaged, and no record was lost or doubled.")
