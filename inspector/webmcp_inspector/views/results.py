"""A call's result as a person reads it: MCP content opened, and its images decoded."""

import base64
from typing import Any

from webmcp_inspector import jsontext
from webmcp_inspector.model.envelopes import unwrap

_MAX_IMAGES = 8
_IMAGE_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


def image_bytes(data: Any) -> tuple[str, bytes] | None:
    """The media type and bytes of base64 that is a PNG, JPEG, GIF or WebP. SVG could load files, so it is none."""
    try:
        raw = base64.b64decode(data, validate=True)
    except (ValueError, TypeError):
        return None
    return next(((f"image/{kind}", raw) for start, kind in _IMAGE_SIGNATURES.items() if raw.startswith(start)), None)


def images_of(output: Any) -> list[tuple[str, bytes]]:
    """The inline images of an MCP result."""
    content = output.get("content") if isinstance(output, dict) else None
    blocks = [b for b in content if isinstance(b, dict) and b.get("type") == "image"] if type(content) is list else []
    return [image for block in blocks[:_MAX_IMAGES] if (image := image_bytes(block.get("data")))]


def readable(output: Any) -> Any:
    """As `unwrap`, for a person: several blocks become a list, and JSON inside any text is opened."""
    if not isinstance(output, dict) or not isinstance(output.get("content"), list) or "structuredContent" in output:
        return unwrap(output)
    if not 0 < len(output["content"]) <= 1000:
        return output
    blocks = [_readable_block(block) for block in output["content"]]
    return blocks[0] if len(blocks) == 1 else blocks


def _readable_block(block: Any) -> Any:
    if isinstance(block, dict) and isinstance(text := block.get("text"), str):
        is_json, value = jsontext.try_parse(text) if text[:50].lstrip().startswith(("{", "[")) else (False, None)
        return value if is_json else text
    if isinstance(block, dict) and block.get("type") == "image" and isinstance(data := block.get("data"), str):
        return f"(an image of {len(data) * 3 // 4:,} bytes)"
    return block
