"""The OpenAPI description."""

from typing import Any

import mien


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _json(description: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def describe_api(max_upload_bytes: int) -> dict[str, Any]:
    text, whole = {"type": "string"}, {"type": "integer"}
    share = {"type": "number", "minimum": 0, "maximum": 1}
    binary = {"type": "string", "format": "binary"}
    face = _object(
        track={"type": ["integer", "null"], "description": "Set only on /api/live"},
        box={
            "type": "array",
            "items": whole,
            "minItems": 4,
            "maxItems": 4,
            "description": "x1, y1, x2, y2 in the upright picture",
        },
        label=text,
        confidence=share,
        scores={"type": "object", "additionalProperties": share},
    )
    prediction = _object(
        width=whole, height=whole, model=text, detector=text, faces={"type": "array", "items": face}
    )
    errors = {
        "400": "A form with more than the picture in it",
        "403": "The request came from another site",
        "408": "The upload was too slow",
        "413": f"More than {max_upload_bytes // 2**20} MB, or too many pixels",
        "422": "Not a readable picture",
    }
    predict = {
        "operationId": "predict",
        "summary": "Find the faces in a picture and name their expressions",
        "parameters": [
            {
                "name": "cropped",
                "in": "query",
                "description": "The picture shows just one face",
                "schema": {"type": "boolean", "default": False},
            }
        ],
        "requestBody": {
            "required": True,
            "content": {
                "application/octet-stream": {"schema": binary},
                "multipart/form-data": {"schema": _object(file=binary)},
            },
        },
        "responses": {
            "200": _json("The faces, the largest first; none if there is no face", prediction),
            **{status: _json(cause, _object(error=text)) for status, cause in errors.items()},
        },
    }
    model = {
        "operationId": "model",
        "summary": "Describe the model in use",
        "responses": {
            "200": _json(
                "The model file's metadata",
                _object(name=text, classes={"type": "array", "items": text}),
            )
        },
    }
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "mien",
            "version": mien.__version__,
            "description": "For video, send each frame as a binary message to the WebSocket /api/live. "
            "Each gets an answer shaped like /api/predict's, with tracks and smoothed scores.",
        },
        "paths": {"/api/predict": {"post": predict}, "/api/model": {"get": model}},
    }
