"""What a job hands back: bytes that are ready to send, or a fault that names its field."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from plausibly.errors import Contradiction, PlausiblyError
from plausibly.problems import RulesError

_MOST_PROBLEMS = 100


class Reply(NamedTuple):
    body: bytes
    media_type: str
    status: int = 200
    headers: dict[str, str] | None = None


def json_reply(data: object, status: int = 200) -> Reply:
    # A lone surrogate in a user's text becomes its JSON escape.
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return Reply(text.encode(errors="backslashreplace"), "application/json", status)


def text_reply(text: str, media_type: str) -> Reply:
    return Reply(text.encode(errors="backslashreplace"), f"{media_type}; charset=utf-8")


class Fault(Exception):
    """A request that cannot be served. `field` is the part of it to correct."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        field: str | None = None,
        problems: Sequence[Mapping[str, object]] = (),
    ) -> None:
        super().__init__(status, code, message, field, problems)
        self.status, self.code, self.message, self.field, self.problems = status, code, message, field, problems

    def reply(self) -> Reply:
        error = {"code": self.code, "field": self.field, "message": self.message}
        return json_reply({"error": error | ({"problems": self.problems} if self.problems else {})}, self.status)


@contextmanager
def blaming(field: str | None, reword: Callable[[str], str] = str) -> Iterator[None]:
    """Turn a deliberate error into a fault of one field."""
    try:
        yield
    except RulesError as error:
        problems = [problem.to_json() for problem in error.problems[:_MOST_PROBLEMS]]
        first = error.problems[0]
        raise Fault(422, "rules", f"Line {first.line}: {first.message} {first.fix}", field, problems) from None
    except PlausiblyError as error:
        code = "contradiction" if isinstance(error, Contradiction) else "invalid"
        raise Fault(422, code, reword(str(error)), field) from None
