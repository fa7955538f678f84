"""One question from the desk, put to a command's own function in a process that can be stopped.

It reads a `Question` on standard input, and runs in the desk's folder. Each line that it prints is an `Update`.
"""

import sys
from pathlib import Path
from typing import Literal

import msgspec

from ..api.attribution import identify, verify
from ..api.collections import search
from ..api.enrolment import enroll
from ..api.reporting import report
from ..choices import Setting
from ..errors import ScribeError
from ..page import Zone
from ..reports import accounts, wording
from ..reports.views import identification, verification
from ..reports.views import search as search_view
from ..results import Failure, Identification, ProfileInfo, Record, Result, Search, Verification, record

Command = Literal["enroll", "verify", "against-rest", "identify", "search", "report"]


class Question(msgspec.Struct, kw_only=True):
    """`page` is what to give the command for the page, `result` the file to save the answer in or to print from."""

    command: Command
    page: str = ""
    hands: str = ""
    claim: str = ""
    collection: list[str] = []
    output: str = ""
    passage: str | None = None
    zone: Zone = "main"
    setting: Setting = "unknown"
    result: str = ""


class Update(msgspec.Struct, omit_defaults=True):
    """Progress, or at last an `answer` or an `error`."""

    doing: str = ""
    done: int = 0
    total: int | None = None
    answer: Record | None = None
    error: str | None = None


def _tell(update: Update) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(update) + b"\n")
    sys.stdout.flush()


def _progress(doing: str, done: int, total: int | None) -> None:
    _tell(Update(doing, done, total))


def _result(asked: Question) -> Result:
    chosen: Record = {"passage": asked.passage, "zone": asked.zone, "progress": _progress}
    if asked.command == "enroll":
        return enroll(asked.hands, asked.output, progress=_progress)
    if asked.command == "against-rest":
        return verify(asked.page, against_rest=True, **chosen)[0]
    if asked.command == "verify":
        return verify(asked.page, asked.hands, asked.claim, setting=asked.setting, **chosen)[0]
    if asked.command == "identify":
        return identify(asked.page, asked.hands, setting=asked.setting, **chosen)[0]
    return search(asked.page, asked.collection, setting=asked.setting, **chosen)[0]


def _told(account: accounts.Account, *figures: str) -> Record:
    return {"lead": account.answer, "reasons": account.reasons, "limit": account.limit, "figures": figures}


def _shown(result: Result) -> Record:
    """A result in the words of the terminal and the report, with what is to be drawn on the page."""
    if isinstance(result, Verification):
        figures = (
            verification.strength(result),
            wording.weight(result.log10_lr),
            f"Votes: {verification.votes(result)}. {verification.key_to_votes(result)}",
        )
        leanings = [
            {"side": accounts.side_of(each), "words": [word.box for word in each.words]} for each in result.sentences
        ]
        return _told(accounts.of_verification(result), *figures, *result.warnings) | {"leanings": leanings}
    if isinstance(result, Identification):
        told = _told(accounts.of_identification(result), identification.strength(result), *result.warnings)
        return told | {"table": identification.ranking_table(result, len(result.ranking))}
    if isinstance(result, Search):
        matches = [
            {
                "image": each.origin.image,
                "page": each.page,
                "name": search_view.match_name(each),
                "verdict": each.verdict,
            }
            | {"weight": wording.signed(each.log10_lr)}
            for each in result.matches
        ]
        return _told(accounts.Account(search_view.conclusion(result)), *result.warnings) | {"matches": matches}
    assert isinstance(result, ProfileInfo)
    hands = wording.listing([f"{hand.name} ({wording.count(hand.pages, 'page')})" for hand in result.hands])
    told = _told(accounts.Account(f"Enrolled as {result.path}: {hands}."), *result.warnings, *result.notes)
    return told | {"profile": Path(result.path).name}


def _answer(asked: Question) -> Update:
    if asked.command == "report":
        _progress("Printing the report", 0, None)
        return Update(answer={"figures": report(asked.result, asked.output)})
    _progress("Reading the page" if asked.page else "Reading the references", 0, None)
    result = _result(asked)
    if isinstance(result, Failure):
        return Update(error=result.error.message)
    Path(asked.result).write_bytes(msgspec.json.encode([record(result)]))
    return Update(answer=_shown(result))


if __name__ == "__main__":
    try:
        _tell(_answer(msgspec.json.decode(sys.stdin.buffer.read(), type=Question)))
    except ScribeError as error:
        _tell(Update(error=str(error)))
