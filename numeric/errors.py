"""The one base of every refusal. It lives here because `numeric` imports nothing of `derive`."""


class Error(ValueError):
    """An input was refused. The message names the cause."""
