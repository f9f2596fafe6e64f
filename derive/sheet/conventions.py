"""Where books differ, as on what SSR means, a sheet keeps to one answer. Its lines vote."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from derive.sheet.meaning.claims import Meaning
from derive.sheet.search import Searcher
from derive.sheet.writing import head_of


class Votes:
    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self._tallies: dict[str, Counter[int]] = defaultdict(Counter)

    def cast(self, proof: Meaning) -> dict[str, int]:
        """The answers without which the line fails. A definition has extra votes."""
        link, scope, needed = proof.reading.link, proof.reading.scope, {}
        for doubt, answer in proof.reading.conventions.items():
            others = (a for a in range(len(proof.reading.doubts.get(doubt, ()))) if a != answer)
            scopes = (replace(scope, settled={**scope.settled, doubt: other}) for other in others)
            if not any(self._searcher.proof(link, each, most=6) for each in scopes):
                needed[doubt], tally, head = answer, self._tallies[doubt], head_of(link.left)
                defines = bool(head and head[0].name in re.split("[/_]", doubt))
                tally[answer] += 1 + defines * (1 + (not tally))
        return needed

    def winners(self) -> dict[str, int]:
        """A tie has none."""
        ranked = ((doubt, tally.most_common(2)) for doubt, tally in self._tallies.items())
        return {doubt: top[0][0] for doubt, top in ranked if not top[1:] or top[0][1] > top[1][1]}
