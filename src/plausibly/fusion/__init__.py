"""From a table of mass functions to their combination, as JSON, a table or a worked document.

evidence = parse_evidence(pasted_text, "The table")
fusion = fuse(evidence, ["dempster", "pcr6"], explain=True)
to_json(fusion), to_document(fusion, "zh")
"""

from plausibly.fusion.data import to_json, to_rows
from plausibly.fusion.evidence import Evidence, parse_evidence, read_evidence
from plausibly.fusion.outcomes import Fusion, fuse
from plausibly.fusion.report import to_document, warnings

__all__ = [
    "Evidence",
    "Fusion",
    "fuse",
    "parse_evidence",
    "read_evidence",
    "to_document",
    "to_json",
    "to_rows",
    "warnings",
]
