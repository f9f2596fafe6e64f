import json
import sys
import time

import pytest

from derive.cli import progress
from numeric import check


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "d.csv"
    path.write_text("x,y,g\n1,2,a\n2,4,a\n3,3,a\n4,6,a\n5,,b\n")
    return path


def test_the_table_has_the_tests_and_the_rows_dropped(command, data):
    status, out, _ = command("fit", "y ~ x", data)
    assert status == 0
    assert "x 1.1 0.51962 2.117 0.168 -1.1357 3.3357" in " ".join(out.split())
    for line in ("after dropping 1", "R² = 0.691429, adjusted R² = 0.537143", "F(1, 2) = 4.48148"):
        assert line in out


def test_json_by_group_is_valid_where_a_group_fails(command, data):
    status, out, _ = command("fit", "y ~ x", data, "--by", "g", "--json", "--check")
    groups = json.loads(out, parse_constant=pytest.fail)
    assert status == 0
    assert groups["a"]["coefficients"] == pytest.approx({"intercept": 1, "x": 1.1})
    assert groups["a"]["check"]["Σû = 0"]["passed"]
    assert groups["b"]["coefficients"] == {"intercept": None, "x": None}


def test_a_failed_check_is_exit_status_one(command, data, monkeypatch):
    assert command("fit", "y ~ x", data, "--check")[0] == 0
    monkeypatch.setattr(check, "TOLERANCE", -1)
    status, out, _ = command("fit", "y ~ x", data, "--check")
    assert (status, "FAILED" in out) == (1, True)


def test_a_bad_cell_is_named_by_the_files_own_row(command, data):
    status, out, err = command("fit", "y ~ log(x - 1)", data)
    assert (status, out) == (2, "")
    assert 'd.csv, row 2, column "x": x is 1, and log(x - 1) has no value' in err


def test_long_work_shows_progress_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    shown, deadline = "", time.monotonic() + 20
    with progress.progress("reading [big].csv"):
        while "reading [big].csv" not in shown and time.monotonic() < deadline:
            time.sleep(0.05)
            shown += capsys.readouterr().err
    assert "reading [big].csv" in shown


def test_a_level_cannot_break_the_table_or_colour_the_terminal(command, tmp_path):
    (tmp_path / "d.csv").write_text("y,g\n1,a\n2,a\n3,b\x1b[31m\n5,b\x1b[31m\n")
    assert r"g[b\x1b[31m]" in command("fit", "y ~ g", tmp_path / "d.csv")[1]
