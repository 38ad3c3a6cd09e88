import click

from plausibly.cli.options import tell


@click.command("export")
@click.argument("rules")
@click.option("-o", "--output", metavar="TABLE", required=True, help="The table to write: .xlsx, .csv, .tsv...")
def command(rules: str, output: str) -> None:
    """Turn a base into a spreadsheet of rules.

    An expert can review and edit the table, and `plausibly import` reads it back.
    """
    from plausibly.base import load
    from plausibly.sheets import export_rows
    from plausibly.tables.writing import write_rows

    header, rows = export_rows(load(rules).text)
    write_rows(output, header, rows, [rules])
    tell(f"Wrote {len(rows):,} row{'s' * (len(rows) != 1)} to {output}.")
