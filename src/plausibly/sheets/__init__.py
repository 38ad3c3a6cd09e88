"""Rules kept in a spreadsheet: a table to a base, and a base to a table."""

from plausibly.sheets.exporting import export_rows
from plausibly.sheets.importing import Imported, import_rules
from plausibly.sheets.roles import Hints

__all__ = ["Hints", "Imported", "export_rows", "import_rules"]
