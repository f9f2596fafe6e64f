"""Sections that are written in Markdown: the topics of a course, and a lecturer's own lessons.

To add a topic, write `templates/topics/NAME.md` and put its name in `TOPICS`.
"""

from numeric.errors import Error

TOPICS = (
    "inference",
    "prediction",
    "units",
    "partialling",
    "omitted",
    "groups",
    "asymptotics",
    "heteroskedasticity",
    "measurement-error",
    "endogeneity",
    "panel",
    "autocorrelation",
    "likelihood",
    "influence",
)


class RefutedError(Error):
    """A lesson has a false line."""
