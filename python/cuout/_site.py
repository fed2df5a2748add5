"""A call site, as the key of a table and in a `Message`."""

import re
from typing import Any

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Site(str):
    """A call that prints, with one format and one list of types. It is a string: ``solve.cu:41 x=%g (float32)``.

    The built-in printf has no file or line, so its site is the kernel and the format: ``solve x=%g``.
    """

    file: str
    """The source file of the call, or empty for the built-in printf."""
    line: int
    """The source line of the call, or 0 for the built-in printf."""
    function: str
    """The function that made the call. For a rebound printf it is the kernel, and for a tapped one "unknown"."""
    kind: str
    """As `Message.kind`."""
    format: str  # type: ignore[assignment]
    """The format. It is empty for a record, and for text from the tap."""
    names: tuple[str | None, ...]
    """For each argument, the member or expression that it is of, such as "p.mass", or None."""
    types: tuple[str, ...]
    """Each argument's type as it was sent, such as "int32", "bfloat16", "string", "pointer" or "float32[]"."""


def _shown(format: str) -> str:
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], format.strip())


def _place(site: Site) -> str:
    name = site.file.replace("\\", "/").rpartition("/")[2]
    return _shown(f"{name}:{site.line}" if site.file else site.function)


def named(site: Site, text: str) -> Site:
    """Returns a copy of `site` that is the string `text`."""
    copy = Site(text)
    vars(copy).update(vars(site))
    return copy


def make_site(description: dict[str, Any]) -> Site:
    """Returns the site that cuout_detail_table_describe has described."""
    site, columns = Site(), description["columns"]
    vars(site).update({name: description[name] for name in ("file", "line", "function", "kind")})
    site.format = "" if description["is_tapped"] else description["format"]
    site.names = tuple(column["name"] for column in columns)
    site.types = tuple(column["type"] + "[]" * column["is_array"] for column in columns)
    types = f"({', '.join(site.types)})" if site.types and site.file and not description["is_tapped"] else ""
    return named(site, " ".join(filter(None, (_place(site), _shown(site.format), types))))


def full_name(site: Site) -> str:
    """Returns a longer string, for sites that would be the same string, such as two in files of one name."""
    names = f" [{', '.join(name or '_' for name in site.names)}]" if any(site.names) else ""
    place = f"{site.file}:{site.line} " if site.file else ""
    return _shown(f"{place}{site.function} {site.format!r} ({', '.join(site.types)}){names}")


def short_names(site: Site) -> set[str]:
    """Returns the strings that find a site in a table, if no other site has them."""
    place, format = _place(site), _shown(site.format)
    return {place, f"{site.file}:{site.line}", f"{place} {format}", site.function, format, site.format}
