"""The page's files. There are over a hundred small ones, and a trip to a thread for each costs more than reading it."""

import os
import re
import zlib
from pathlib import Path

from fastapi import Request, Response

from agentloft.core.errors import NotFoundError

UI_FOLDER = Path(__file__).with_name("ui")
TYPES = {".js": "text/javascript", ".css": "text/css", ".png": "image/png", ".webmanifest": "application/manifest+json"}
_IMPORT = re.compile(rb'^@import "\./([\w/-]+\.css)";$', re.MULTILINE)


class Assets:
    def __init__(self) -> None:
        # A request can only name one of these, so no path is ever made from it.
        paths = (f"{folder}/{name}" for folder, _, names in os.walk(UI_FOLDER) for name in names)
        self._files = {path.removeprefix(f"{UI_FOLDER}/"): path for path in paths if path.endswith(tuple(TYPES))}

    async def answer(self, request: Request) -> Response:
        if (path := self._files.get(request.path_params["name"])) is None:
            raise NotFoundError("The page has no such file. Reload it.")
        content = (file := Path(path)).read_bytes()
        if file.suffix == ".css":
            content = _IMPORT.sub(lambda line: (file.parent / line[1].decode()).read_bytes(), content)
        headers = {"ETag": f'"{zlib.crc32(content)}"'}
        if file.name == "service-worker.js":
            headers["Service-Worker-Allowed"] = "/"
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        return Response(content, headers=headers, media_type=TYPES[file.suffix])
