"""The errors that Plausibly raises on purpose."""


class PlausiblyError(Exception):
    """Input that cannot be used. The message says where it is and what to do."""


class Contradiction(PlausiblyError):
    """Evidence that is certain both for and against, so that no answer exists."""
