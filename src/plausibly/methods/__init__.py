"""The four calculi, behind one interface."""

from plausibly.methods.bayes import Bayes
from plausibly.methods.certainty import CertaintyFactors
from plausibly.methods.evidence import DempsterShafer
from plausibly.methods.interface import Method
from plausibly.methods.prospector import Prospector

__all__ = ["METHODS", "Method"]

METHODS: dict[str, type[Method]] = {
    method.name: method for method in (Bayes, Prospector, CertaintyFactors, DempsterShafer)
}
