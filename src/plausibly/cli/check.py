"""`plausibly check`."""

import click

from plausibly.cli import options


@click.command()
@options.rules_argument
@options.json_option
@options.encoding_option
def command(rules: str, as_json: bool, encoding: str | None) -> None:
    """List every error and warning in a base.

    The exit status is 1 if there is an error.
    """
    from plausibly.base import read_rules
    from plausibly.checks import check

    problems = check(read_rules(rules, encoding), rules)
    errors = sum(problem.severity == "error" for problem in problems)
    warnings = len(problems) - errors
    if as_json:
        options.show_json({"errors": errors, "warnings": warnings, "problems": [p.to_json() for p in problems]})
    else:
        for problem in problems:
            click.echo(f"{problem}\n")
        click.echo(f"{errors} error{'s' * (errors != 1)}, {warnings} warning{'s' * (warnings != 1)}.")
    if errors:
        raise SystemExit(1)
