"""The exceptions that Assay raises."""

from __future__ import annotations

import json


class Error(ValueError):
    """Its text is what `assay` prints, and its fields are those of `assay --json`."""

    status: str
    message: str = ""
    rule: str | None = None  # such as "add.overflow"
    file: str | None = None
    operator: str | None = None  # such as "ADD"
    name: str | None = None  # of the operator's first output
    index: int | None = None  # of the operator, in its block
    block: str | None = None  # None in the entry block
    location: str | None = None
    detail: str | None = None  # the values that break the rule
    element: list[int] | None = None  # the lowest failing index in the output
    more_elements: int = 0


class UnpredictableError(Error):
    """A REQUIRE or a LEVEL_CHECK failed."""

    status = "unpredictable"


class IllegalError(Error):
    """An ERROR_IF held."""

    status = "error"


class UnusableError(Error):
    """A file, an array or an option cannot be used."""

    status = "unusable"


class UnsupportedError(Error):
    """The graph may be legal, but is beyond Assay or one of its limits."""

    status = "unsupported"


def from_json(text: str, diagnostic: str) -> Error:
    fields = json.loads(diagnostic)
    kinds = {kind.status: kind for kind in (UnpredictableError, IllegalError, UnusableError)}
    error = kinds.get(fields["status"], UnsupportedError)(text)
    vars(error).update(fields)
    return error
