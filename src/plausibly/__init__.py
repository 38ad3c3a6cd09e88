"""Conclusions from uncertain evidence, with every step shown."""

from plausibly.errors import Contradiction, PlausiblyError

__all__ = ["Contradiction", "PlausiblyError"]
