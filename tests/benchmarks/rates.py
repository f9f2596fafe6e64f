"""How many true lines are proved and how many slips are caught, against model-labelled truth.

    python tests/benchmarks/rates.py             the pairs of short sheets in pairs.json
    python tests/benchmarks/rates.py CLONES      the public notes that notes.json points to

CLONES has each repository's git directory as OWNER+NAME/repo. A label is for a line, or in a
notebook for CELL:LINE. One that is neither true nor false must not be refuted.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import derive

HERE = Path(__file__).parent
MAY_HOLD_MACROS = re.compile(r"\.(tex|sty|cls|ya?ml)$|(^|/)(_|index|macro|preamble)[^/]*md$", re.I)


def outcome(label, verdicts):
    if "refuted" in verdicts:
        return "caught" if label == "false" else "false alarm"
    proved = verdicts - {"given"} == {"proved"}
    if label == "false":
        return "false proof" if proved else "missed"
    return {"true": "proved" if proved else "unproved"}.get(label, "other")


def outcomes(claims, labels, name):
    verdicts = defaultdict(set)
    for claim in claims:
        verdicts[f"{claim.cell}:{claim.line}" if claim.cell else str(claim.line)].add(claim.verdict)
    for place, label in labels.items():
        if (found := outcome(label, verdicts[place])).startswith("false"):
            print(f"{found}: {name}:{place}")
        yield found


def of_pairs(sort):
    for number, pair in enumerate(json.loads((HERE / "pairs.json").read_text("utf-8"))):
        for label in ("true", "false") * (pair["sort"] == sort):
            last = str(pair[label].rstrip().count("\n") + 1)
            yield from outcomes(derive.verify(pair[label]).claims, {last: label}, f"pair {number}")


def of_notes(clones):
    for entry in json.loads((HERE / "notes.json").read_text("utf-8")):
        git = ["git", "-C", clones / entry["repo"].replace("/", "+") / "repo"]
        listing = subprocess.check_output([*git, "ls-tree", "-rz", "--name-only", entry["commit"]])
        paths = [path for path in listing.decode().split("\0") if MAY_HOLD_MACROS.search(path)]
        with tempfile.TemporaryDirectory() as folder:
            for path in (*paths, entry["path"]):
                (copy := Path(folder, path)).parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(
                    subprocess.check_output([*git, "show", f"{entry['commit']}:{path}"])
                )
            own = [claim for claim in derive.verify(copy).claims if copy.samefile(claim.file)]
        yield from outcomes(own, entry["lines"], f"{entry['repo']}/{entry['path']}")


def report(title, found):
    count = Counter(found)
    true, slips = count["proved"] + count["unproved"], count["caught"] + count["missed"]
    print(
        f"{title}: proved {count['proved']} of {true},",
        f"caught {count['caught']} of {slips + count['false proof']},",
        f"{count['false alarm']} false alarms, {count['false proof']} false proofs",
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        report("notes", of_notes(Path(sys.argv[1])))
    else:
        for sort in ("context", "slip"):
            report(sort, of_pairs(sort))
