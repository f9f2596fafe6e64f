import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

from derive.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout that holds NIST's data, the sheets and the source texts."""
    if not (SHARED / "nist").is_dir():
        pytest.skip("needs ../shared")
    return SHARED


@pytest.fixture(scope="session")
def program():
    """The path of an outside program, such as pdflatex or pandoc."""
    return lambda name: shutil.which(name) or pytest.skip(f"needs {name}")


@pytest.fixture
def pdflatex(program):
    """Compile a file, and list its errors, overfull boxes and lost characters."""

    def faults(path, *options):
        command = [program("pdflatex"), "-interaction=batchmode", *options, path.name]
        subprocess.run(command, cwd=path.parent, capture_output=True, check=False)
        log = path.with_suffix(".log").read_text(encoding="latin-1")
        return re.findall(r"^(?:!|Overfull|Missing character).*", log, re.M)

    return faults


@pytest.fixture
def command(capsys):
    """Run `derive` in this process: its exit status, standard output and standard error."""

    def run(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run
