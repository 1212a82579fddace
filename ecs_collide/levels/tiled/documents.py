"""Tiled's two syntaxes as one: XML is rewritten in the layout of Tiled's JSON.

Numbers stay text here, because a Record converts them as they are read.
"""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from .. import reading
from ..reading import LevelError, Record, check_nesting, quote, to_integer

_Fields = dict[str, Any]

_LAYER_TAGS = ("layer", "objectgroup", "imagelayer", "group")
# For each kind of element: the children that become a list, and those that become a field.
_LISTS = {"map": "tileset", "objectgroup": "object", "tileset": "tile"}
_SINGLES = {
    "template": ("tileset", "object"),
    "tileset": ("tileoffset", "grid"),
    "tile": ("objectgroup",),
}


def read_document(path: Path, kind: str) -> Record:
    """Read a "map", "tileset" or "template" file in either syntax, whatever its extension."""
    content = reading.read_bytes(path)
    document = _parse_xml(content) if reading.is_xml(content) else reading.parse_json(content)
    if (found := document.keyword("type", kind)) != kind:
        raise LevelError(f"expected a Tiled {kind}, but found {quote(found)}")
    return document


def _parse_xml(content: bytes) -> Record:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = _refuse_declarations
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise LevelError(f"not valid XML: {error}") from error
    root = builder.close()
    return Record(_fields(root) | {"type": root.tag}, "the file")


def _refuse_declarations(name: str, system: object, public: object, has_subset: bool) -> None:
    # Entities can expand without bound. The bare DOCTYPE of old maps declares none.
    if has_subset:
        raise LevelError("a DOCTYPE may not declare entities or anything else")


def _fields(element: Element, depth: int = 0) -> _Fields:
    """`depth` is the number of groups that it lies in, itself included."""
    kind = element.tag
    fields: _Fields = {**element.attrib, "properties": _properties(element, 1)}
    if kind in _LAYER_TAGS:
        fields["type"] = "tilelayer" if kind == "layer" else kind
    if kind in ("map", "group"):
        check_nesting(depth, "groups")
        fields["layers"] = [_fields(each, depth + 1) for each in element if each.tag in _LAYER_TAGS]
    if tag := _LISTS.get(kind):
        fields[f"{tag}s"] = [_fields(child) for child in element.iterfind(tag)]
    for child in element:
        if (tag := child.tag) in _SINGLES.get(kind, ()):
            fields[tag] = _fields(child)
        elif tag in ("ellipse", "capsule", "point", "text"):
            fields[tag] = True
        elif tag in ("polygon", "polyline"):
            pairs = [pair.partition(",") for pair in child.get("points", "").split()]
            fields[tag] = [{"x": x, "y": y} for x, _, y in pairs]
        elif tag == "animation":
            fields[tag] = [frame.attrib for frame in child.iterfind("frame")]
        elif tag == "image":
            fields |= {"imagewidth": child.get("width"), "imageheight": child.get("height")}
            fields |= {"image": child.get("source"), "imagedata": child.findtext("data")}
            fields["transparentcolor"] = child.get("trans")
        elif tag == "data":
            encoding, chunks = child.get("encoding"), child.iterfind("chunk")
            fields |= {"encoding": encoding, "compression": child.get("compression")}
            fields["data"] = _cells(child, encoding)
            fields["chunks"] = [{**each.attrib, "data": _cells(each, encoding)} for each in chunks]
    return fields


def _properties(owner: Element, depth: int, path: str = "properties/property") -> list[_Fields]:
    found = []
    for element in owner.iterfind(path):
        check_nesting(depth, "properties")
        fields: _Fields = {**element.attrib, "properties": _properties(element, depth + 1)}
        if (kind := element.get("type", "").lower()) == "list":
            fields["value"] = _properties(element, depth + 1, "item")
        elif kind != "class":
            fields.setdefault("value", element.text or "")
        found.append(fields)
    return found


def _cells(element: Element, encoding: str | None) -> str | list[int]:
    if encoding:
        return (element.text or "").strip()
    return [to_integer(tile.get("gid", 0), "'gid'") for tile in element.iterfind("tile")]
