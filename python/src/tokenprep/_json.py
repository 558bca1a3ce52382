"""Python's values as lines of JSON, and back."""

from __future__ import annotations

import base64
import datetime
import io
import json
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from ._problems import Error, OptionError

PICTURE_KEYS = ("image", "images", "bytes")


def to_line(value: object) -> bytes:
    try:
        try:
            return _JSON.encode(value).encode() + b"\n"
        except _MisplacedPicture:
            return _JSON.encode(_with_picture_urls(value)).encode() + b"\n"
    except (TypeError, ValueError, RecursionError) as error:
        raise Error(str(error), "invalid-data") from None


def from_line(line: bytes) -> dict[str, Any]:
    message: dict[str, Any] = json.loads(line, object_hook=_from_json if b'"$bytes"' in line else None)
    return message


def check_options(options: Mapping[str, object]) -> None:
    for name, value in options.items():
        try:
            to_line(value)
        except Error as error:
            remedy = " Give its name on the hub, or its folder." if name == "tokenizer" else ""
            raise OptionError(f"{name}: {error}{remedy}", "invalid-option", option=name) from None


class _MisplacedPicture(TypeError):
    pass


def _is_picture(value: object) -> bool:
    pillow = sys.modules.get("PIL.Image")
    return isinstance(value, bytes | bytearray) or (pillow is not None and isinstance(value, pillow.Image))


def _with_picture_urls(value: Any, key: object = None) -> object:  # noqa: ANN401
    """Under any other key, or in a result or a call's arguments, a picture's URL would be trained as text."""
    if isinstance(value, Mapping):
        data = {name for name in ("content", "arguments") if isinstance(value.get(name), Mapping)}
        return {name: item if name in data else _with_picture_urls(item, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_picture_urls(item, key) for item in value]
    if key not in PICTURE_KEYS or not _is_picture(value):
        return value
    if not isinstance(value, bytes | bytearray):
        file = io.BytesIO()
        (value if value.mode in ("L", "P", "RGB", "RGBA") else value.convert("RGB")).save(file, "PNG", compress_level=1)
        value = file.getvalue()
    return f"data:application/octet-stream;base64,{base64.b64encode(value).decode()}"


def _to_json(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    # The arrays, tensors and scalars of NumPy and torch have this method.
    if hasattr(value, "tolist"):
        return value.tolist()
    fault = f"a value of type {type(value).__name__} is not JSON."
    if _is_picture(value):
        raise _MisplacedPicture(f'{fault} A picture goes in "images", or in a part {{"type": "image", "image": …}}.')
    if isinstance(value, Sequence):
        return list(value)
    raise TypeError(fault)


def _from_json(value: dict[str, Any]) -> object:
    return base64.b64decode(value["$bytes"]) if value.keys() == {"$bytes"} else value


_JSON = json.JSONEncoder(default=_to_json, separators=(",", ":"))
