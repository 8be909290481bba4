"""Text that names a thing and its settings, such as `mine:lonely(weight=2)`."""

import ast
import re
from typing import Any

_SETTINGS = re.compile(r"\((\s*\w+\s*=.*)?\)$", re.DOTALL)
_WORDS = {"true": True, "false": False}
# A quote opens only where a value can begin, so that Bob's.csv is a plain name.
_TOKEN = re.compile(r"""(?<![^\s,=(\[{:])(?:"[^"]*"|'[^']*')|.""", re.DOTALL)


def split_settings(spec: str) -> tuple[str, dict[str, Any]]:
    """The name, and the settings in brackets after it. A value is a Python literal or a bare word."""
    found = _SETTINGS.search(spec := spec.strip())
    if not found:
        return spec, {}
    settings = {}
    for setting in split_list(found[1] or "", unquote=False):
        name, equals, text = map(str.strip, setting.partition("="))
        if not (equals and name.isidentifier() and text) or name in settings:
            raise ValueError(f"In {spec!r}, give each setting once, as NAME=VALUE, with commas between.")
        settings[name] = _value(text)
    return spec[: found.start()].rstrip(), settings


def with_settings(name: str, settings: dict[str, Any]) -> str:
    """What `split_settings` reads back."""

    def text(value: Any) -> str:
        return (
            value
            if isinstance(value, str) and value.isidentifier() and _value(value) == value
            else repr(value)
        )

    listed = ", ".join(f"{key}={text(value)}" for key, value in settings.items())
    return f"{name}({listed})" if settings else name


def split_list(text: str, unquote: bool = True) -> list[str]:
    """The items between commas, but for commas in brackets or quotes."""
    items, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == "," and depth <= 0:
            items.append("")
        else:
            items[-1] += token
    items = [item.strip() for item in items if item.strip()]
    return [re.sub(r"""^(["'])(.*)\1$""", r"\2", item) for item in items] if unquote else items


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        if text.startswith("[") and text.endswith("]"):
            return [_value(item) for item in split_list(text[1:-1], unquote=False)]
        return _WORDS.get(text, text)
