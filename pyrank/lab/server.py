"""The lab's routes, and the rules that keep other sites and machines away from them."""

import logging
import socket
import traceback
from typing import Any, TypeVar

from pyrank.errors import InputError, PyrankError, missing_extra
from pyrank.lab import stepper, views
from pyrank.lab.subject import MOST_COLUMNS, Subject
from pyrank.search import IndexSearcher, Query

try:
    from flask import Flask, Response, request
    from werkzeug import serving
    from werkzeug.exceptions import HTTPException
except ImportError as error:
    raise missing_extra("The lab", "lab") from error

T = TypeVar("T")

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def create_app(subject: Subject) -> Flask:
    app = Flask(__name__)
    # Another site can point its own name at this machine, but its requests then carry that name.
    app.config.update(TRUSTED_HOSTS=[_LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=1_000_000)

    def searcher_for(column: Any) -> IndexSearcher:
        return subject.searcher(_take(column, "model", str), _take(column, "parameters", dict))

    def query_for(searcher: IndexSearcher) -> Query | str:
        text = _take(request.json, "query", str)
        return searcher.parse(text) if _take(request.json, "syntax", bool) else text

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/setup")
    def setup() -> dict[str, Any]:
        return views.setup(subject)

    # These take JSON only, which a page from elsewhere cannot send without the server's consent.
    @app.post("/api/rank")
    def rank() -> dict[str, Any]:
        columns = _take(request.json, "columns", list)
        if not 1 <= len(columns) <= MOST_COLUMNS:
            raise InputError(f"the lab shows 1 to {MOST_COLUMNS} models at once")
        searches = [(searcher, query_for(searcher)) for searcher in map(searcher_for, columns)]
        return views.rankings(subject, searches, _take(request.json, "topic", str))

    @app.post("/api/explain")
    def explain() -> dict[str, Any]:
        searcher = searcher_for(request.json)
        return views.breakdown(searcher, query_for(searcher), _take(request.json, "id", str))

    @app.post("/api/trace")
    def trace() -> dict[str, Any]:
        searcher = searcher_for(request.json)
        return stepper.walk(searcher, query_for(searcher))

    @app.errorhandler(Exception)
    def report(error: Exception) -> tuple[dict[str, str], int]:
        if isinstance(error, HTTPException):
            return {"error": str(error.description)}, error.code or 500
        if isinstance(error, PyrankError):
            return {"error": str(error)}, 400
        # Most likely a student's formula, whose author needs the traceback.
        app.logger.error(traceback.format_exc())
        return {"error": f"{type(error).__name__}: {error}"}, 500

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def make_server(subject: Subject, port: int = 0) -> serving.BaseWSGIServer:
    """Listen on loopback, at a free port by default. Then call `serve_forever`."""
    # A line for each move of a slider would bury the messages that matter.
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    # Bound here, since Werkzeug would exit the process if the port were taken.
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}") from None
    with listener:
        app = create_app(subject)
        return serving.make_server(_LOOPBACK, port, app, threaded=True, fd=listener.fileno())


def _take(body: Any, name: str, kind: type[T]) -> T:
    value = body.get(name, kind()) if isinstance(body, dict) else None
    if not isinstance(value, kind):
        raise InputError(f"the request needs {name!r} as a {kind.__name__}")
    return value
