"""Makes a rule's HTTP request within a time limit."""

import socket
import string
import threading
from base64 import b64encode
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from urllib.parse import SplitResult, quote, unquote, urlsplit

_LONGEST_BODY = 32 * 2**20


def fetch(method: str, url: str, seconds: float, *, with_body: bool) -> tuple[int, str]:
    """The status and body of that very URL: no redirect is followed and no proxy used. Raises OSError."""
    parts = urlsplit(url)
    kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    target = quote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""), safe=string.punctuation)
    expired = threading.Event()
    try:
        with closing(kind(parts.hostname or "", parts.port or kind.default_port, timeout=seconds)) as connection:
            connection.connect()
            # A socket's own timeout starts again with every byte, so it would never end a slow stream.
            alarm = threading.Timer(seconds, _hang_up, (connection.sock, expired))
            alarm.start()
            try:
                connection.request(method, target, headers=_headers(parts))
                with connection.getresponse() as response:
                    answer = response.status, _body(response) if with_body else ""
            finally:
                alarm.cancel()
    except (HTTPException, LookupError, OSError) as error:
        raise TimeoutError if expired.is_set() or isinstance(error, TimeoutError) else OSError(_cause(error)) from None
    if expired.is_set():
        raise TimeoutError
    return answer


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"


def _hang_up(line: socket.socket, expired: threading.Event) -> None:
    expired.set()
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)


def _headers(parts: SplitResult) -> dict[str, str]:
    headers = {"Accept": "*/*", "User-Agent": "auditor"}
    if parts.username:
        credentials = unquote(f"{parts.username}:{parts.password or ''}")
        headers["Authorization"] = f"Basic {b64encode(credentials.encode()).decode()}"
    return headers


def _body(response: HTTPResponse) -> str:
    """The start of the body, in the charset that the response names. Raises LookupError for an unknown one."""
    return response.read(_LONGEST_BODY).decode(response.headers.get_content_charset() or "utf-8", "replace")
