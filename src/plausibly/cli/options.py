"""Arguments, options and output that several commands share."""

import json
from collections.abc import Iterable

import click

from plausibly.document import FORMATS, LANGUAGES, Document, render
from plausibly.errors import PlausiblyError
from plausibly.spelling import printable, quoted

rules_argument = click.argument("rules", type=click.Path())
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, at full precision.")
encoding_option = click.option("--encoding", metavar="NAME", help="The text encoding, if it is not recognised.")
lang_option = click.option(
    "--lang", type=click.Choice(LANGUAGES, case_sensitive=False), default="en", help="The language of the output."
)
format_option = click.option(
    "--format", type=click.Choice(list(FORMATS), case_sensitive=False), default="text", help="The form of the output."
)


def show(document: Document, format: str = "text") -> None:
    click.echo(render(document, format), nl=False)


def show_json(data: object) -> None:
    click.echo(json.dumps(data, ensure_ascii=False, allow_nan=False, indent=2))


def tell(message: str) -> None:
    """Print a message that is not the result."""
    click.echo("\n".join(map(printable, message.split("\n"))), err=True)


def read_answers(arguments: Iterable[str], names: Iterable[str] = ()) -> dict[str, object]:
    """`NAME=ANSWER` arguments as a case. One of `names` may itself have = in it."""
    awkward = sorted((name for name in names if "=" in name), key=len, reverse=True)
    answers: dict[str, object] = {}
    for argument in arguments:
        text = argument if "=" in argument else argument.replace("＝", "=", 1)
        name = next((name for name in awkward if text.startswith(f"{name}=")), text.partition("=")[0])
        if name == text or not name.strip():
            raise PlausiblyError(f"{quoted(argument)} is not an answer. Write NAME=ANSWER, with no spaces around =.")
        if name in answers:
            raise PlausiblyError(f"{quoted(name)} is answered twice. Keep one of the answers.")
        answers[name] = text[len(name) + 1 :]
    return answers
