"""Talking to the team's hub. Every way in which that can fail becomes a sentence that says what to do."""

from collections.abc import Iterable
from typing import Self, TypeVar

import msgspec

from agentloft.core.addresses import local_url
from agentloft.core.errors import ForbiddenError, InputError, NotFoundError, UnavailableError
from agentloft.core.http_client import httpx
from agentloft.core.installation import api_token
from agentloft.core.settings import Settings
from agentloft.core.system.paths import Paths
from agentloft.core.text import encodable, one_line
from agentloft.core.user_messages import Message, message, sentences
from agentloft.cost_api.shapes import MEMBERS_CANNOT, Problem

T = TypeVar("T")

PATIENCE = 60.0
CONNECT_PATIENCE = 5.0
LONGEST_COMPLAINT = 1500
LOOPBACK_HOSTS = "localhost", "127.0.0.1", "::1"
NO_HUB = message(
    "hub.none",
    "This machine has no hub. Name one with `agentloft config set upstream_url http://HUB:18880` and "
    "`agentloft config set upstream_token TOKEN`.",
)


class TooLargeError(UnavailableError):
    """The hub, or a proxy before it, wants smaller requests."""


class Upstream:
    """The hub of `upstream_url`. For a hub on PostgreSQL, whose own logs are kept apart, it is itself."""

    def __init__(self, paths: Paths, settings: Settings, patience: float = PATIENCE) -> None:
        if settings.upstream_url:
            address, token = settings.upstream_url, settings.upstream_token.strip()
        elif settings.database_url:
            address, token = local_url("cost-api", paths, settings), api_token(paths)
        else:
            raise InputError(NO_HUB)
        if not (token and token.isascii() and token.isprintable()):
            raise InputError(
                message(
                    "hub.badToken", "upstream_token must be the file member-token in the hub's agentloft data folder."
                )
            )
        try:
            url = httpx.URL(address)
            is_secure = url.scheme == "https"
            # Certificates take a while to load, and a proxy has no business with loopback. The hub must not pass a
            # question on, since its own upstream_url may be itself.
            self._client = httpx.Client(
                base_url=url,
                headers={"x-api-key": token, "Content-Type": "application/json", "Max-Forwards": "0"},
                timeout=httpx.Timeout(patience, connect=min(patience, CONNECT_PATIENCE)),
                verify=is_secure,
                trust_env=is_secure or (bool(settings.upstream_url) and url.host not in LOOPBACK_HOSTS),
            )
        except (httpx.InvalidURL, ValueError, ImportError, OSError) as error:
            raise InputError(
                message(
                    "hub.badUrl", "Cannot use upstream_url ({cause}). Check it, and any proxy variables.", cause=error
                )
            ) from None
        self.url = str(url.copy_with(username=None, password=None)).rstrip("/")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def get(self, route: str, shape: type[T], **parameters: str | list[str]) -> T:
        listed = {name: [given] if isinstance(given, str) else given for name, given in parameters.items()}
        return self.ask("GET", route, shape, None, [(name, text) for name in listed for text in listed[name] if text])

    def ask(
        self, method: str, route: str, shape: type[T], body: object = None, parameters: Iterable[tuple[str, str]] = ()
    ) -> T:
        content = None if body is None else msgspec.json.encode(body)
        query = tuple((name, encodable(text)) for name, text in parameters)
        try:
            response = self._client.request(method, route, content=content, params=query)
        except httpx.HTTPError as error:
            cause = one_line(str(error)).rstrip(".") or type(error).__name__
            if "CERTIFICATE_VERIFY_FAILED" in cause:
                advice = message(
                    "hub.certificate",
                    "If a private authority signed its certificate, set SSL_CERT_FILE to that authority's.",
                )
            else:
                advice = message(
                    "hub.checkAddress", "Check upstream_url, and that the hub runs with api_host open to this machine."
                )
            failed = message("hub.unreachable", "Cannot reach the hub at {url} ({cause}).", url=self.url, cause=cause)
            raise UnavailableError(sentences(failed, advice)) from None
        except (httpx.InvalidURL, UnicodeError, OverflowError):
            raise InputError(
                message("hub.malformed", "The hub's address or a filter is too long or malformed. Correct it.")
            ) from None
        if response.is_success and (answer := _decoded(response, shape)) is not None:
            return answer
        raise self._refusal(response)

    def _refusal(self, response: httpx.Response) -> Exception:
        status, problem = response.status_code, _decoded(response, Problem)
        complaint = problem and Message(
            one_line(problem.error, LONGEST_COMPLAINT), problem.code or None, problem.values or {}
        )
        if status == 403 and complaint and complaint.code == MEMBERS_CANNOT.code:
            return ForbiddenError(MEMBERS_CANNOT)
        if status in (401, 403):
            return UnavailableError(
                message(
                    "hub.tokenRefused",
                    "The hub at {url} refused the token. Set upstream_token to the one that it has now, and see that "
                    "upstream_url names the cost API's port, not the page's.",
                    url=self.url,
                )
            )
        if status == 413:
            return TooLargeError(
                message(
                    "hub.tooLarge",
                    "The hub at {url} refuses even a small request as too large. Raise its proxy's limit.",
                    url=self.url,
                )
            )
        if response.is_redirect:
            target = one_line(response.headers.get("location", ""))
            return UnavailableError(
                message(
                    "hub.redirects",
                    "The hub at {url} redirects to {target}. Correct upstream_url: the token follows no redirect.",
                    url=self.url,
                    target=target,
                )
            )
        if status >= 500:
            failed = message("hub.failed", "The hub at {url} failed with HTTP {status}.", url=self.url, status=status)
            return UnavailableError(sentences(failed, complaint or message("hub.checkRunning", "Check that it runs.")))
        if complaint and complaint.text != "Not Found" and status in (400, 404):
            return (InputError if status == 400 else NotFoundError)(
                message("hub.says", "The hub at {url} says: {problem}", url=self.url, problem=complaint)
            )
        return UnavailableError(
            message(
                "hub.notAHub",
                "{url} does not answer like a hub (HTTP {status}). Check upstream_url.",
                url=self.url,
                status=status,
            )
        )


def _decoded(response: httpx.Response, shape: type[T]) -> T | None:
    try:
        return msgspec.json.decode(response.content, type=shape)
    except (ValueError, RecursionError):
        return None
