"""`plausibly fuse`."""

import gc
import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plausibly.cli import options
from plausibly.cli.table_options import table_options
from plausibly.document import render
from plausibly.errors import PlausiblyError
from plausibly.files import refuse_to_replace, write_text
from plausibly.spelling import quoted
from plausibly.tables.layout import ReadOptions
from plausibly.tables.numbers import NumberStyle

if TYPE_CHECKING:
    from plausibly.fusion import Fusion
    from plausibly.fusion.evidence import Trust

_DOCUMENTS = {".txt": "text", ".md": "markdown", ".tex": "latex", ".html": "html"}
_TRUST = "NAME=X, or X for all sources, or X,Y,Z in the table's order."


@click.command()
@click.argument("table", type=click.Path())
@click.option(
    "--rule",
    "rules",
    metavar="NAME",
    multiple=True,
    help="dempster (the default), conjunctive, disjunctive, yager, dubois_prade, pcr5, pcr6, average, murphy, "
    "distance_weighted, cautious, bold or evidential_reasoning. Name several to see them side by side.",
)
@click.option("--compare", is_flag=True, help="Show all the rules side by side.")
@click.option("--explain", is_flag=True, help="Show the working, and what leaving out each source does.")
@click.option("--reliability", metavar="X", multiple=True, help=f"Trust a source from 0 to 1: {_TRUST}")
@click.option("--weight", metavar="X", multiple=True, help="A source's weight, written as for --reliability.")
@click.option("--by", metavar="COLUMN", help="Fuse each group of rows that share this column's value.")
@click.option("--keep-going", is_flag=True, help="With --by, mark a group that has no answer and fuse the rest.")
@click.option("--frame", metavar="A,B,C", help="All the hypotheses, if the table does not name them all.")
@click.option("--source", metavar="COLUMN", help="The column that names the sources, if it is not found.")
@click.option("--ignore", metavar="COLUMN", multiple=True, help="Pass over a column that holds no masses.")
@click.option(
    "-o",
    "--output",
    type=click.Path(),
    help="Write a table (.csv .tsv .xlsx .parquet .jsonl), .json, or the report (.txt .md .tex .html).",
)
@options.json_option
@options.lang_option
@options.format_option
@table_options
def command(
    table: str,
    rules: tuple[str, ...],
    compare: bool,
    explain: bool,
    reliability: tuple[str, ...],
    weight: tuple[str, ...],
    by: str | None,
    keep_going: bool,
    frame: str | None,
    source: str | None,
    ignore: tuple[str, ...],
    output: str | None,
    as_json: bool,
    lang: str,
    format: str,
    reading: ReadOptions,
) -> None:
    """Combine mass functions from a table.

    \b
    source,A,B,A|B,Θ
    radar,0.6,0.1,0.2,0.1
    camera,0.3,0.4,,0.3
    """
    from plausibly import fusion
    from plausibly.belief import RULE_NAMES

    # A long table makes millions of small objects and no cycles, which the collector would search again and again.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    if output:
        refuse_to_replace(output, [table])
    labels = None if frame is None else _split(frame.strip().removeprefix("{").removesuffix("}"))
    evidence = fusion.read_evidence(table, by=by, source=source, frame=labels, ignore=ignore, reading=reading)
    evidence = evidence.trusting(_trust("--reliability", reliability), _trust("--weight", weight))
    names = [name for rule in rules for name in _split(rule)]
    result = fusion.fuse(evidence, [*names, *(RULE_NAMES if compare else ())], explain)
    must_answer = not (keep_going and by)
    on_screen = not output and not as_json
    # The working shows where a total conflict comes from, so it goes before the error.
    if must_answer and not (explain and on_screen):
        result.check()
    if output:
        _write(result, output, table, lang, format)
    if as_json:
        options.show_json(_json(result, lang, format))
    if on_screen or (explain and output and not as_json and Path(output).suffix.lower() not in {*_DOCUMENTS, ".json"}):
        options.show(fusion.to_document(result, lang), format)
    else:
        for line in [*fusion.warnings(result, lang), *evidence.notes.lines(lang)]:
            options.tell(line)
    if must_answer:
        result.check()


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.replace("，", ",").split(",") if part.strip()]


def _trust(option: str, arguments: tuple[str, ...]) -> "Trust | None":
    def number(text: str) -> float:
        if (value := NumberStyle("decimal", "decimal").read(text)) is None:
            raise PlausiblyError(f"{option}: {quoted(text)} is not a number. Write {_TRUST}")
        return value

    if not any("=" in argument for argument in arguments):
        values = [number(part) for argument in arguments for part in _split(argument)]
        return None if not arguments else values[0] if len(values) == 1 else values
    pairs = [part.rpartition("=") for text in arguments for part in (_split(text) if text.count("=") > 1 else [text])]
    named = {name.strip(): number(value) for name, _, value in pairs}
    if "" in named or len(named) < len(pairs):
        raise PlausiblyError(f"{option}: name each source once, or name none. Write {_TRUST}")
    return named


def _json(result: "Fusion", lang: str, format: str) -> dict[str, object]:
    from plausibly.fusion import to_document, to_json

    return to_json(result) | ({"explanation": render(to_document(result, lang), format)} if result.explained else {})


def _write(result: "Fusion", output: str, table: str, lang: str, format: str) -> None:
    from plausibly.fusion import to_document, to_rows

    suffix = Path(output).suffix.lower()
    if suffix in _DOCUMENTS:
        write_text(output, render(to_document(result, lang), _DOCUMENTS[suffix]), [table])
    elif suffix == ".json":
        write_text(output, json.dumps(_json(result, lang, format), ensure_ascii=False, indent=2) + "\n", [table])
    else:
        from plausibly.tables.writing import write_rows

        write_rows(output, *to_rows(result), [table])
