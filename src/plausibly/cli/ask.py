"""`plausibly ask`."""

from pathlib import Path

import click

from plausibly.cli import options
from plausibly.errors import PlausiblyError
from plausibly.files import refuse_to_replace


@click.command()
@options.rules_argument
@click.option("--threshold", type=float, help="Stop as soon as it is settled which goals reach this value.")
@click.option("--save", type=click.Path(), metavar="FILE", help="Write the answers here after each one.")
@click.option(
    "--resume", type=click.Path(), metavar="FILE", help="Go on from a saved consultation, and keep saving it."
)
@options.lang_option
@options.encoding_option
def command(
    rules: str, threshold: float | None, save: str | None, resume: str | None, lang: str, encoding: str | None
) -> None:
    """Be asked the most useful questions, one at a time.

    At any prompt you may type why, how NAME, status, undo, NAME = ANSWER, help or quit.
    Answers may also come from a pipe, one on each line.
    """
    from plausibly.advise import Consultation
    from plausibly.base import load
    from plausibly.cli.ask_dialogue import Dialogue

    plan = load(rules, encoding).plan
    if resume:
        consultation = Consultation.resume(plan, resume, threshold=threshold, lang=lang)
    else:
        consultation = Consultation(plan, threshold=threshold, lang=lang)
    if save and not (resume and Path(save).exists() and Path(save).samefile(resume)):
        refuse_to_replace(save, [rules])
        _protect(save)
        # A path that cannot be written is found out now, before any answer depends on it.
        consultation.save(save)
    Dialogue(consultation, save or resume).hold()


def _protect(path: str) -> None:
    """Running the same command again must not wipe out the answers that it saved."""
    from plausibly.advise.saved import read_saved

    if not Path(path).is_file() or not Path(path).stat().st_size:
        return
    try:
        saved = read_saved(path)
    except PlausiblyError:
        raise PlausiblyError(f"{path} exists, and is not a saved consultation. Choose another name.") from None
    if saved.answers or saved.set_aside:
        raise PlausiblyError(f"{path} already holds answers. Go on with --resume {path}, or choose another name.")
