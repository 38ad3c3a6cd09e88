"""What every request must pass before it is routed: its Host, its Origin and its size."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plausibly.spelling import quoted
from plausibly.web.replies import Fault, Reply
from plausibly.web.settings import MAX_JSON, MAX_TABLE, MAX_UPLOAD, Settings, is_loopback

_SIZES = {"/api/score/csv": MAX_TABLE, "/page/score": MAX_UPLOAD}
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


def response(reply: Reply) -> Response:
    return Response(reply.body, reply.status, reply.headers, reply.media_type)


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._allowed = {name.lower().strip("[]") for name in settings.allowed_hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        try:
            self._check_host(headers.get("host", ""))
            if scope["method"] not in ("GET", "HEAD"):
                self._check_origin(headers)
            body = await _whole_body(receive, headers, _SIZES.get(scope["path"], MAX_JSON))
        except Fault as fault:
            await response(fault.reply())(scope, receive, send_guarded)
            return
        unread = [body]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, receive_again, send_guarded)

    def _check_host(self, host: str) -> None:
        """A foreign name that resolves to this machine would let a foreign page read the replies."""
        name, bound = _host_name(f"//{host}"), self._settings.host.lower()
        if (
            is_loopback(name)
            or name in self._allowed
            or name == bound
            or (_is_address(name) and not is_loopback(bound))
        ):
            return
        advice = "If that name is yours, start the server with --allow-host NAME."
        raise Fault(403, "host", f"This server does not answer to the host {quoted(host)}. {advice}", "Host")

    def _check_origin(self, headers: Headers) -> None:
        origin, site = headers.get("origin"), headers.get("sec-fetch-site", "same-origin")
        # A proxy may have replaced the Host header with the server's own address.
        is_own = origin is None or origin.partition("://")[2] == headers["host"] or _host_name(origin) in self._allowed
        if not is_own or site not in ("same-origin", "none"):
            raise Fault(403, "origin", "A page from another origin may not use this server.", "Origin")


def _host_name(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return "" if "@" in url or parts.path else parts.hostname or ""


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


async def _whole_body(receive: Receive, headers: Headers, limit: int) -> Message:
    """The body as one message. A declared length is only a claim, so the bytes are counted too."""
    declared = headers.get("content-length", "")
    is_over = declared.isdecimal() and int(declared[:20]) > limit
    body = bytearray()
    while not is_over:
        message = await receive()
        if message["type"] != "http.request":
            return message
        body += message.get("body", b"")
        if not (is_over := len(body) > limit) and not message.get("more_body"):
            return {"type": "http.request", "body": bytes(body)}
    advice = "Send less at a time, or use the command line, which has no such limit."
    raise Fault(413, "too-large", f"The request is larger than {limit // 10**6} MB. {advice}", "body")
