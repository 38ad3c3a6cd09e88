"""`plausibly run`."""

from typing import TYPE_CHECKING

import click

from plausibly.cli import options
from plausibly.document import Document, significant

if TYPE_CHECKING:
    from plausibly.base import Base
    from plausibly.result import Result


@click.command()
@options.rules_argument
@click.argument("answers", nargs=-1, metavar="[NAME=ANSWER]...")
@options.json_option
@click.option("--explain", is_flag=True, help="Show the worked solution.")
@click.option("--only", metavar="CONCLUSION", help="Explain one conclusion, and what it rests on.")
@options.lang_option
@options.format_option
@options.encoding_option
def command(
    rules: str,
    answers: tuple[str, ...],
    as_json: bool,
    explain: bool,
    only: str | None,
    lang: str,
    format: str,
    encoding: str | None,
) -> None:
    """Work one case.

    An answer is yes, no, unknown, a number or a value: fever=yes age=61 'C(E1)=3'.
    What is not answered here comes from the GIVEN lines, or is unknown.
    """
    from plausibly.base import load
    from plausibly.explain import summary

    base = load(rules, encoding)
    result = base.run(options.read_answers(answers, base.inputs))
    explain = explain or only is not None
    if as_json:
        options.show_json(result.to_json() | ({"explanation": result.explain(lang, format, only)} if explain else {}))
    elif explain:
        click.echo(result.explain(lang, format, only), nl=False)
    else:
        options.show(Document("", summary(result, lang), lang), format)
    _mention_warnings(base, result)
    if not _expectations_hold(result):
        raise SystemExit(1)


def _mention_warnings(base: "Base", result: "Result") -> None:
    for note in result.notes:
        options.tell(f"Note: {note}")
    if count := len(base.warnings):
        options.tell(f"The base has {count} warning{'s' * (count > 1)}. See: plausibly check {base.plan.source.name}")


def _expectations_hold(result: "Result") -> bool:
    checked = result.expectations()
    if checked is None:
        return True
    for line in checked:
        if not line.holds:
            options.tell(f"EXPECT {line.conclusion} = {line.expected} fails: it is {significant(line.value, 10)}.")
    if checked:
        options.tell(f"EXPECT: {sum(line.holds for line in checked)} of {len(checked)} hold.")
    return all(line.holds for line in checked)
