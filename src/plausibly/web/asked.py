"""The bodies of requests. Their descriptions are what /openapi.json shows."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Base64Bytes, BaseModel, ConfigDict, Field, WithJsonSchema

from plausibly.web.settings import MAX_CASES


def _single(answer: object) -> object:
    if isinstance(answer, list | dict):
        raise ValueError("Give one word or one number")
    return answer


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError("Name a text encoding, such as utf-8 or gb18030") from None
    return name


Answer = Annotated[Any, AfterValidator(_single), WithJsonSchema({"type": ["string", "number", "boolean", "null"]})]
Answers = Annotated[
    dict[str, Answer],
    Field(
        description="By input: yes, no, null for unknown, a number, or a value. `C(name)` answers on the −5…5 scale.",
        examples=[{"E1": 0.76, "C(E2)": 1}],
    ),
]
Encoding = Annotated[str, AfterValidator(_encoding)]
Language = Literal["en", "zh"]
Format = Literal["text", "markdown", "latex", "html"]
Share = Annotated[float, Field(ge=0, le=1)]


class Asked(BaseModel):
    # A misspelt field must not be passed over.
    model_config = ConfigDict(extra="forbid")


class OnBase(Asked):
    rules: str | None = Field(default=None, description="The text of a base. Leave it out to use the served one.")


class Case(OnBase):
    answers: Answers = {}
    given: bool = Field(
        default=False, description="Let the base's GIVEN lines fill in what `answers` leaves out. Else that is unknown."
    )


class Shown(Case):
    lang: Language = "en"


class Advise(Case):
    threshold: float | None = Field(default=None, description="Advise on which goals reach this value.")
    analysis: bool = Field(default=False, description="Add `effects`, `overturn` and `sensitivity`, which take longer.")


class Explain(Shown):
    format: Format = "text"
    only: str | None = Field(default=None, description="Keep to this conclusion, and what it rests on.")


class Draw(Shown):
    focus: str | None = Field(default=None, description="Draw only what leads to this conclusion.")


class Cases(OnBase):
    cases: list[Answers] = Field(max_length=MAX_CASES, description="What a case leaves out is unknown.")
    keep_going: bool = Field(default=False, description="Give a case that has no answer a `problem`, and go on.")


class TableOptions(Asked):
    best: bool = Field(default=False, description="Add the leading conclusion.")
    why: bool = Field(default=False, description="Add its strongest reasons.")
    keep_going: bool = Field(default=False, description="Give a row that has no answer a `problem`, and go on.")
    unknown: list[str] = Field(default=[], description="Inputs that are absent from the table.")
    encoding: Encoding | None = Field(default=None, description="The text encoding, if it is not recognised.")
    decimal: Literal["point", "comma"] | None = Field(default=None, description="The mark, if 1,000 could be either.")


class Upload(OnBase, TableOptions):
    name: str = "The table"
    content: bytes
    missing_unknown: bool = False


class PageUpload(Upload):
    content: Base64Bytes


class FocalSet(Asked):
    set: list[str]
    mass: Share


class MassSource(Asked):
    name: str | None = None
    masses: list[FocalSet] = Field(description="What they leave goes to the whole frame.")
    reliability: Share | None = None
    weight: float | None = Field(default=None, ge=0, allow_inf_nan=False)


class Fuse(Asked):
    table: str | None = Field(
        default=None,
        description="A table as `plausibly fuse` reads it.",
        examples=["source,a,b\nm1,0.6,0.1\nm2,0.3,0.4"],
    )
    sources: list[MassSource] | None = Field(
        default=None, min_length=1, description="In place of `table`. Needs `frame`."
    )
    frame: list[str] | None = Field(default=None, description="All the hypotheses.")
    by: str | None = Field(
        default=None, description="Fuse each group of the table's rows that share this column's value."
    )
    rule: str = Field(default="dempster", description="The rule of combination.")
    compare: list[str] = Field(default=[], max_length=20, description="Further rules, whose results go under `rules`.")
    explain: Format | None = Field(default=None, description="Add the working, in this form, as `explanation`.")
    lang: Language = "en"


class View(Draw):
    """What the page shows. A `focus` of "" is the whole base, and None lets the size of the base decide."""

    chosen: str | None = None


class Consult(OnBase):
    answers: Answers = {}
    threshold: float | None = None
    lang: Language = "en"


class Save(Asked):
    text: str
    version: str
