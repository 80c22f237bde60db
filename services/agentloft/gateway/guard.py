"""Who may ask: a request names a host of ours, comes from our own page or from no page, and has the token."""

import ipaddress
import socket
from collections.abc import Callable
from urllib.parse import quote, urlsplit

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agentloft.core.settings import Settings
from agentloft.core.text import one_line
from agentloft.core.web import bearer_token, error_response, same_token

COOKIE_SECONDS = 365 * 86400
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self';"
        " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
SIGN_IN_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Sign in to agentloft</title>
<link rel="icon" href="data:,">
<main>
<h1>Sign in to agentloft</h1>
<p>Open the link that <code>agentloft up</code> printed, or run <code>agentloft open</code> for a new one.</p>
<p lang="zh-Hans">请打开 <code>agentloft up</code> 显示的链接，或运行 <code>agentloft open</code>。</p>
</main>
</html>"""


class Guard:
    def __init__(self, app: ASGIApp, token: str, settings: Callable[[], Settings]) -> None:
        self._app, self._token, self._settings = app, token, settings
        # Browsers keep cookies by host, not by port, and a demo runs beside the real thing.
        self._cookie = f"agentloft-{settings().port}"
        self._cookie_value = quote(token, safe="")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers["Cache-Control"] = "no-cache" if scope["path"].startswith("/ui/") else "no-store"
            await send(message)

        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        host, path = request.headers.get("host", ""), request.scope["path"]
        if not self._is_our_host(_host_name(f"//{host}")):
            advice = "To use this name, add it to the setting allowed_hosts."
            return error_response(403, f"This server does not answer to {one_line(host, 80)!r}. {advice}")
        if self._is_from_another_site(request, host):
            return error_response(403, "Requests from other sites are refused. Open the page itself.")
        if path == "/api/health":
            return None
        if path == "/" and same_token(request.query_params.get("token", ""), self._token):
            return self._sign_in(request)
        has_cookie = same_token(request.cookies.get(self._cookie, ""), self._cookie_value)
        if has_cookie or same_token(bearer_token(request.headers), self._token):
            return None
        advice = "Send it as `Authorization: Bearer TOKEN`; `agentloft open --print` shows it."
        refusal = (
            HTMLResponse(SIGN_IN_PAGE, 401) if path == "/" else error_response(401, f"Wrong or no token. {advice}")
        )
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _is_our_host(self, name: str) -> bool:
        """Another site can point its own name at this machine, but it cannot be an IP address."""
        try:
            ipaddress.ip_address(name)
        except ValueError:
            host = self._settings().host.lower()
            own = socket.gethostname().lower()
            is_open = host not in ("127.0.0.1", "::1", "localhost")
            return name in ("localhost", host, *self._allowed_hosts(), *([own, f"{own}.local"] if is_open else []))
        return True

    def _is_from_another_site(self, request: Request, host: str) -> bool:
        if (origin := request.headers.get("origin")) is not None:
            same = origin.partition("://")[2].lower() == host.lower()
            # A reverse proxy may put its target into the Host header.
            return not same and _host_name(origin) not in self._allowed_hosts() - {"localhost"}
        # A link to the page is fine from anywhere.
        return request.scope["path"] != "/" and request.headers.get("sec-fetch-site") in ("cross-site", "same-site")

    def _allowed_hosts(self) -> set[str]:
        return {_host_name(each if "//" in each else f"//{each}") for each in self._settings().allowed_hosts} - {""}

    def _sign_in(self, request: Request) -> Response:
        response = RedirectResponse("/", 303)
        secure = request.scope["scheme"] == "https"
        response.set_cookie(self._cookie, self._cookie_value, COOKIE_SECONDS, secure=secure, httponly=True)
        return response


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
