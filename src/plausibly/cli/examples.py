"""`plausibly examples`."""

import click

from plausibly.cli import options
from plausibly.document import Document, Table


@click.command()
@click.argument("name", required=False)
@click.option("-o", "--output", type=click.Path(), help="Save the example to this new file.")
def command(name: str | None, output: str | None) -> None:
    """List the example bases, or print one."""
    from pathlib import Path

    from plausibly.errors import PlausiblyError
    from plausibly.examples import catalogue, example
    from plausibly.files import write_text

    if name is None:
        if output:
            raise click.UsageError("Name the example to save.")
        rows = [(found.name, found.method, found.title) for found in catalogue()]
        options.show(Document("", [Table(("Name", "Method", "About"), rows, "lll")]))
        options.tell("Save one with: plausibly examples ore -o ore.rules")
    elif output is None:
        click.echo(example(name).text, nl=False)
    elif Path(output).exists():
        raise PlausiblyError(f"{output} exists already. Choose another name.")
    else:
        write_text(output, example(name).text)
