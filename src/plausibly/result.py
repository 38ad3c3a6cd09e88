"""What `Base.run` gives."""

from plausibly import explain
from plausibly.document import Document, html, render
from plausibly.engine.outcome import Outcome


class Result(Outcome):
    """The conclusions of one case, by name: `result["H2"].value`."""

    def __repr__(self) -> str:
        return render(Document("", explain.summary(self))).rstrip()

    def _repr_html_(self) -> str:
        return html.fragment(explain.summary(self))

    def explain(self, lang: str = "en", format: str = "text", only: str | None = None) -> str:
        """The worked solution, in `en` or `zh`, as `text`, `markdown`, `latex` or `html`.

        `only` keeps to one conclusion and what it rests on.
        """
        return render(explain.solution(self, lang, only), format)
