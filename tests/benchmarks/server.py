"""An edit in `derive server` against a cold `derive verify`.

    python tests/benchmarks/server.py FILE...

Each edit adds a new slip at the top of the sheet, and is timed until its underlines arrive.
"""

import subprocess
import sys
import time
from pathlib import Path
from runpy import run_path
from statistics import median

ROOT = Path(__file__).parents[2]
ROUNDS = 3


def seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def main(paths):
    editor = run_path(str(ROOT / "tests/cli/test_server.py"))["Editor"]()
    for path in paths:
        uri, text, cold, edits = path.as_uri(), path.read_text(encoding="utf-8"), [], []
        editor.open(uri, text)
        for number in range(2, 2 + ROUNDS):
            words = [sys.executable, "-m", "derive", "verify", path]
            cold.append(seconds(subprocess.run, words, cwd=ROOT, capture_output=True))
            editor.type(uri, f"$$\\bar X = \\frac1{number} \\sum X_i$$\n\n{text}")
            edits.append(seconds(editor.underlines, uri))
        print(f"{path.name}: cold {median(cold):.2f} s, edit {median(edits):.2f} s")
    editor.quit()


if __name__ == "__main__":
    main([Path(name).resolve() for name in sys.argv[1:]])
