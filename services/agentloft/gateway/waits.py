"""The routes for the time that this machine's agents stood blocked. Each only passes a question on to the parser."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from agentloft.core.queries import ask_parser
from agentloft.core.system.paths import Paths
from agentloft.core.waits import ReadTimeline, ReportWaits
from agentloft.core.web import JsonResponse

Names = Annotated[list[str], Query(default_factory=list)]


def wait_routes(paths: Paths) -> APIRouter:
    router = APIRouter(prefix="/api/waits")

    @router.get("")
    def report(project: Names, source: Names, since: str = "", until: str = "", timezone: str = "") -> Response:
        return JsonResponse(ask_parser(paths, ReportWaits(since, until, timezone, project, source)))

    @router.get("/timeline")
    def timeline(project: Names, source: Names, day: str = "today", timezone: str = "") -> Response:
        return JsonResponse(ask_parser(paths, ReadTimeline(day, timezone, project, source)))

    return router
