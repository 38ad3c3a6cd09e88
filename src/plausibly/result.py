"""What `Base.run` gives."""

from plausibly.engine.outcome import Outcome


class Result(Outcome):
    """The conclusions of one case, by name: `result["H2"].value`."""
