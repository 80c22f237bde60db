"""Our shapes in the OpenAPI document. FastAPI describes only pydantic's by itself."""

from typing import Any

import msgspec
from fastapi import FastAPI

from agentloft.cost_api.shapes import Problem

_REFERENCE = "#/components/schemas/{name}"
_components: dict[str, Any] = {}


def described(*answers: type, body: type | None = None) -> dict[str, Any]:
    """Arguments for a route that answers with one of these shapes."""
    trouble = {"description": "What happened, and what to do", **_content(Problem)}
    return {
        "responses": {200: {"description": "The answer", **_content(*answers)}, "4XX": trouble, 503: trouble},
        "openapi_extra": {"requestBody": {"required": True, **_content(body)}} if body else None,
    }


def add_shapes(app: FastAPI) -> None:
    """The document is still built only when it is first asked for."""
    without_shapes = app.openapi

    def with_shapes() -> dict[str, Any]:
        document = without_shapes()
        document.setdefault("components", {}).setdefault("schemas", {}).update(_components)
        return document

    app.openapi = with_shapes  # type: ignore[method-assign]


def _content(*shapes: type) -> dict[str, Any]:
    schemas, components = msgspec.json.schema_components(shapes, ref_template=_REFERENCE)
    _components.update(components)
    return {"content": {"application/json": {"schema": {"anyOf": list(schemas)} if schemas[1:] else schemas[0]}}}
