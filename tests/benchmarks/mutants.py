"""Prover against evaluator, by subject: python tests/benchmarks/mutants.py [MUTANTS [SEED]]"""

import sys
from pathlib import Path
from time import process_time

TESTS = Path(__file__).parents[1]
sys.path[:1] = [str(TESTS.parent), str(TESTS / "calculus")]

from mutants import SUBJECTS, tally  # noqa: E402

count, seed = map(int, [*sys.argv[1:], *["1000", "1"][len(sys.argv) - 1 :]])
print("| subject | proved | refuted | neither | disagreements | ms each |")
print("| --- " * 6 + "|")
wrong = []
for subject in SUBJECTS:
    start = process_time()
    outcomes, disagreements = tally(subject, count, seed)
    counts = [outcomes[kind] for kind in ("proved", "refuted", "neither")]
    each = round(1000 * (process_time() - start) / count)
    print("|", " | ".join(map(str, [subject, *counts, len(disagreements), each])), "|", flush=True)
    wrong += disagreements
sys.exit("\n".join(map(repr, wrong)) or None)
