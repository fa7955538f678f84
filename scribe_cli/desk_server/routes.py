"""What the desk's page may ask of the server. Each route checks what it is given, calls one function, and answers."""

import threading
from collections.abc import Awaitable, Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from ..correcting import named_hands
from ..correcting.edits import Edit, places
from ..correcting.open_page import ChangedElsewhere, OpenPage
from ..errors import InputError, ScribeError, UsageError
from ..formats.layout import Layout
from ..formats.manifest import read_hands
from ..formats.sources import Source
from ..profiles.archive import open_profile
from ..profiles.opening import names_a_profile
from ..profiles.references import hand_names
from ..reports.wording import page_name
from ..results import Record
from ..segmentation.given_glyphs import glyph_box
from . import pictures
from .folder import Folder, page_key
from .marks import Marks
from .page_data import page_data
from .tasks import Asking, Tasks

_PAGES_KEPT_OPEN = 12
"""Their changes can still be undone."""
_MOST_ON_A_SHEET = 4000
_KEPT_BY_THE_BROWSER = {"cache-control": "private, max-age=86400"}
_REPORT_POLICY = (
    "sandbox allow-scripts; default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)


class _Change(msgspec.Struct):
    page: str
    version: str
    change: Literal["undo", "redo"] | Edit


class _Naming(msgspec.Struct):
    pages: list[str]
    scribe: str
    passage: str = ""


def _json(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


def _picture(jpeg: bytes) -> Response:
    return Response(jpeg, media_type="image/jpeg", headers=_KEPT_BY_THE_BROWSER)


def _endpoint(handler: Callable[..., object], body: Any = None) -> Callable[[Request], Awaitable[Response]]:
    """The `handler` runs in a thread. It is given the request or, if it has a type for its `body`, that."""

    async def endpoint(request: Request) -> Response:
        try:
            given = request if body is None else msgspec.json.decode(await request.body(), type=body)
            answer = await run_in_threadpool(handler, given)
        except msgspec.MsgspecError as error:
            return _json({"error": f"The desk did not understand that: {error}."}, 400)
        except ScribeError as error:
            return _json(
                {"error": str(error), "code": getattr(error, "code", "usage")},
                409 if isinstance(error, ChangedElsewhere) else 422,
            )
        except OSError as error:
            return _json({"error": f"{error.filename or 'A file'}: {error.strerror}."}, 422)
        return answer if isinstance(answer, Response) else _json(answer)

    return endpoint


class Desk:
    def __init__(self, folder: Folder, scratch: Path) -> None:
        self._folder, self._tasks, self._marks = folder, Tasks(folder, scratch), Marks()
        self._opened = lru_cache(_PAGES_KEPT_OPEN)(lambda source: (OpenPage(source), threading.Lock()))
        self._opening = threading.Lock()

    def close(self) -> None:
        self._tasks.close()
        self._marks.close()

    def _source(self, request: Request) -> Source:
        return self._folder.page(request.query_params.get("page", ""))

    def _open(self, source: Source) -> tuple[OpenPage, threading.Lock]:
        """The page with the lock that lets one request at a time use it."""
        with self._opening:
            return self._opened(source)

    def _references(self, _: object = None) -> Record:
        try:
            listed, problem = named_hands.attributions(self._folder.root), None
        except InputError as error:
            listed, problem = [], str(error)
        return {
            "attributions": [
                {"page": f"{each.path}#{each.page}", "passage": each.passage, "scribe": each.scribe} for each in listed
            ],
            "problem": problem,
            "hands": self._folder.hands(),
            "indexes": self._folder.indexes(),
        }

    def _listing(self, _: Request) -> Record:
        self._folder.list_pages()
        pages = [
            {"key": key, "name": page_name(source.path, source.page)} for key, source in self._folder.pages.items()
        ]
        return {"name": self._folder.root.name.encode(errors="replace").decode(), "pages": pages, **self._references()}

    def _marks_of(self, keys: list[str]) -> dict[str, Record | None]:
        marks: dict[str, Record | None] = {}
        readable = []
        for key in keys:
            try:
                readable.append(self._folder.page(key))
            except InputError as error:
                marks[key] = {"kind": "bad", "text": "not read", "why": str(error)}
        return marks | dict(zip(map(page_key, readable), self._marks.of(readable), strict=True))

    def _image(self, request: Request) -> Record:
        source = self._source(request)
        levels = pictures.halvings(source)
        return {
            "size": levels[0].size,
            "levels": len(levels),
            "tile": pictures.TILE,
            "version": pictures.image_version(source),
        }

    def _cuts(self, request: Request) -> Record:
        page, lock = self._open(self._source(request))
        with lock:
            page.refresh()
            return page_data(page) | {"remark": None}

    def _change(self, asked: _Change) -> Record:
        page, lock = self._open(self._folder.page(asked.page))
        with lock:
            if isinstance(asked.change, str):
                (page.undo if asked.change == "undo" else page.redo)(asked.version)
            else:
                page.apply(asked.change, asked.version)
            return page_data(page)

    def _layout(self, source: Source) -> Layout:
        page, lock = self._open(source)
        with lock:
            page.refresh()
            return page.layout

    def _line(self, request: Request) -> Response:
        layout, number = self._layout(source := self._source(request)), request.path_params["number"]
        if number >= len(layout.lines) or not layout.crop_record:
            raise InputError("The page has no such line.", "not_found")
        line = layout.lines[number]
        boxes = [glyph_box(glyph) for word in line.words for glyph in word.glyphs]
        return _picture(pictures.upright(source, boxes, line.turn, layout.crop_record.letter_height))

    def _sheet(self, request: Request) -> Response:
        layout = self._layout(source := self._source(request))
        assert layout.crop_record
        glyphs = [
            (glyph_box(glyph), layout.lines[line].turn)
            for (line, _, _), glyph in places(layout)
            if (glyph.text or "") == request.query_params.get("letter")
        ]
        return _picture(pictures.sheet(source, glyphs[:_MOST_ON_A_SHEET], layout.crop_record.letter_height))

    def _name_a_scribe(self, asked: _Naming) -> Record:
        sources = map(self._folder.page, asked.pages)
        given = [named_hands.Attribution(each.path, each.page, asked.passage, asked.scribe) for each in sources]
        named_hands.attribute(self._folder.root, given)
        return self._references()

    def _scribes(self, request: Request) -> list[str]:
        if (name := request.query_params.get("hands")) not in self._folder.hands():
            raise UsageError("Those references are no longer in the folder.")
        file = self._folder.root / name
        return list(open_profile(file).contents.hands if names_a_profile(file) else hand_names(read_hands(file)))

    def _task(self, request: Request) -> Record:
        task = self._tasks[request.path_params["number"]]
        if request.method == "POST":
            task.cancel()
        state = task.state()
        key_of = (
            {(str(source.file), source.page): key for key, source in self._folder.pages.items()}
            if task.is_finished
            else {}
        )
        for match in state.get("answer", {}).get("matches", []):
            match["key"] = key_of.get((match.pop("image"), match["page"]))
            match["name"] = match["name"].removeprefix("./")
        return state

    def _report(self, request: Request) -> Response:
        task = self._tasks[request.path_params["number"]]
        if task.command != "report" or task.latest.answer is None:
            raise UsageError("That report has not been printed.")
        headers = {"content-security-policy": _REPORT_POLICY} if task.file.suffix == ".html" else {}
        return FileResponse(task.file, headers=headers | {"content-disposition": "attachment"})

    def routes(self) -> list[BaseRoute]:
        def tile(request: Request) -> Response:
            return _picture(pictures.tile(self._source(request), **request.path_params))

        return [
            Route("/folder", _endpoint(self._listing)),
            Route("/references", _endpoint(self._references)),
            Route("/references", _endpoint(self._name_a_scribe, _Naming), methods=["POST"]),
            Route("/scribes", _endpoint(self._scribes)),
            Route("/marks", _endpoint(self._marks_of, list[str]), methods=["POST"]),
            Route(
                "/thumbnail",
                _endpoint(lambda request: Response(pictures.thumbnail(self._source(request)), media_type="image/jpeg")),
            ),
            Route("/image", _endpoint(self._image)),
            Route("/tile/{level:int}/{column:int}/{row:int}", _endpoint(tile)),
            Route("/line/{number:int}", _endpoint(self._line)),
            Route("/sheet", _endpoint(self._sheet)),
            Route("/cuts", _endpoint(self._cuts)),
            Route("/cuts", _endpoint(self._change, _Change), methods=["POST"]),
            Route("/tasks", _endpoint(self._tasks.start, Asking), methods=["POST"]),
            Route("/tasks/{number:int}", _endpoint(self._task), methods=["GET", "POST"]),
            Route("/tasks/{number:int}/report", _endpoint(self._report)),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
        ]
