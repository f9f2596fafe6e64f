"""Make the repairs that are safe, in the sheet's own files, changing nothing else.

A repair is safe if it is the only one, the files then read as the same sheet but for it, and a new
check proves it, the links that share the side it changed, and all that was proved before.
"""

import difflib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from derive.calculus.decision import Verdict
from derive.sheet.claim import Claim, Findings
from derive.sheet.documents.folders import Sheet, sheet_of_file
from derive.sheet.documents.stored import Splice, Stored, spliced
from derive.sheet.locating import Located, located
from derive.sheet.statement import Statement

NOT_THERE = "what must change is not typed there, as when a macro prints it"


@dataclass(frozen=True)
class Rewrite:
    path: Path
    old: Stored
    new: Stored

    def diff(self) -> str:
        old, new = (re.findall(r".*\n|.+", each.text) for each in (self.old, self.new))
        name = str(self.path) + "\t" * (" " in str(self.path))  # or patch ends it at the space
        lines = difflib.unified_diff(old, new, name, name)
        ended = "\n\\ No newline at end of file\n"
        return "".join(line if line.endswith("\n") else line + ended for line in lines)


@dataclass(frozen=True)
class Fixes:
    """The findings on either side of the `rewrites`. `left` are the repairs not made, and why."""

    before: Findings
    after: Findings
    rewrites: tuple[Rewrite, ...] = ()
    made: tuple[Claim, ...] = ()
    left: tuple[tuple[Claim, str], ...] = ()


def fixes_of(
    sheet: Sheet, findings: Findings, judged: Callable[[Sheet], Findings], shared: Collection[Path]
) -> Fixes:
    """Nothing is written. `shared` files are part of other sheets too, which a repair may break."""
    fixer = _Fixer(sheet, located(sheet.statements, findings.claims), judged, findings)
    for link in fixer.links:
        if link.claim.suggestion and (reason := fixer.plan(link, shared)):
            fixer.left[link] = reason
    fixer.attempt(list(fixer.planned))
    now = dict(zip(fixer.links, fixer.findings.claims, strict=True))
    return Fixes(
        findings,
        fixer.findings,
        tuple(fixer.rewrites(fixer.made)),
        tuple(link.claim for link in fixer.made),
        tuple(
            (link.claim, fixer.left[link])
            for link in fixer.links
            if link in fixer.left and now[link].verdict is Verdict.REFUTED
        ),
    )


def reads_back(old: Sequence[Statement], new: Sequence[Statement], made: Sequence[Located]) -> bool:
    """Whether the statements differ by just these repairs."""
    splices = defaultdict[int, list[Splice]](list)
    for link in made:
        splices[link.index] += link.repair_in_statement
    return len(old) == len(new) and all(
        "".join(spliced(was.text, splices[index]).split()) == "".join(now.text.split())
        and len(was.chain.relations) == len(now.chain.relations)
        for index, (was, now) in enumerate(zip(old, new, strict=True))
    )


@dataclass
class _Fixer:
    sheet: Sheet
    links: list[Located]
    judged: Callable[[Sheet], Findings]
    findings: Findings
    files: dict[Path, Stored] = field(default_factory=dict)
    planned: dict[Located, list[Splice]] = field(default_factory=dict)
    made: list[Located] = field(default_factory=list)
    left: dict[Located, str] = field(default_factory=dict)

    def plan(self, link: Located, shared: Collection[Path]) -> str:
        """Find the splices of its repair, or say why there are none."""
        path = _path(link)
        if not link.claim.sole_repair:
            return "it may not be the only small edit that makes the line true"
        if path in shared:
            return "several of these sheets include its file; fix one of them alone"
        if path.suffix.lower() == ".docx" or not path.is_file():
            return "only text files are rewritten"
        if not os.access(path, os.W_OK):
            return "its file is read-only"
        if not (stored := self.files.get(path) or Stored.at(path)):
            return "its file's encoding could not be kept"
        self.files[path] = stored
        if not (splices := link.repair_in(stored)):
            return NOT_THERE
        try:
            "".join(splice.new for splice in splices).encode(stored.codec)
        except UnicodeEncodeError:
            return "its file's encoding lacks a character of the repair"
        self.planned[link] = splices
        return ""

    def attempt(self, some: list[Located]) -> None:
        """All at once, which takes one new check; failing that, those that seem innocent first."""
        if not some:
            return
        reason, blamed = self._harm([*self.made, *some])
        if not reason:
            self.made += some
        elif len(some) == 1:
            self.left[some[0]] = reason
        elif innocent := [link for link in some if link not in blamed] * bool({*some} & blamed):
            self.attempt(innocent)
            self.attempt([link for link in some if link in blamed])
        else:
            self.attempt(some[: len(some) // 2])
            self.attempt(some[len(some) // 2 :])

    def rewrites(self, links: Sequence[Located]) -> Iterator[Rewrite]:
        for path, splices in self._by_file(links).items():
            old = self.files[path]
            name = next(Path(link.claim.file) for link in links if _path(link) == path)
            yield Rewrite(name, old, replace(old, text=spliced(old.text, splices)))

    def _by_file(self, links: Sequence[Located]) -> Mapping[Path, list[Splice]]:
        splices = defaultdict[Path, list[Splice]](list)
        for link in links:
            splices[_path(link)] += self.planned[link]
        return splices

    def _harm(self, links: list[Located]) -> tuple[str, set[Located]]:
        """What these repairs would do wrong, and which are to blame. If nothing, keep the check."""
        for splices in self._by_file(links).values():
            if any(one.end > other.start for one, other in pairwise(sorted(splices))):
                return "it clashes with another repair", set()
        drafts = {each.path.resolve(): each.new.text for each in self.rewrites(links)}
        sheet = sheet_of_file(Path(self.sheet.name), drafts)
        if not reads_back(self.sheet.statements, sheet.statements, links):
            return NOT_THERE, set()
        findings = self.judged(sheet)
        now = zip(self.links, findings.claims, strict=False)
        proved = {link for link, claim in now if claim.verdict is Verdict.PROVED}
        if blamed := {link for link in links if not proved.issuperset(self._touched(link))}:
            return "the links that it changes would not all be proved", blamed
        for link in self.links:
            if link.claim.verdict is Verdict.PROVED and link not in proved:
                return f"line {link.claim.line} would no longer be proved", set()
        self.findings = findings
        return "", set()

    def _touched(self, link: Located) -> Iterator[Located]:
        """Itself, and each neighbour in its chain whose source the repair changes too."""
        for other in (other for other in self.links if other.index == link.index):
            start, end = other.start, other.start + len(other.claim.source)
            if any(start <= s.end and s.start <= end for s in link.repair_in_statement):
                yield other
        yield link


def _path(link: Located) -> Path:
    return Path(link.claim.file).resolve()
