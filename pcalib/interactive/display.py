"""Wrap a figure's script and numbers as HTML that needs no kernel and no network."""

import json
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, tostring

import dukpy


@dataclass(frozen=True)
class MovingFigure:
    """A figure that a notebook or a web page shows when it ends a cell.

    Attributes
    ----------
    title : str
        What the figure is, for front ends that display only text.
    script : str
        The file in ``pcalib/interactive/static`` that draws it.
    data : dict
        The numbers that the script draws, ready for JSON.
    """

    title: str
    script: str
    data: dict[str, Any] = field(repr=False)

    def __repr__(self) -> str:
        return f"<Interactive figure: {self.title}>"

    def _repr_html_(self) -> str:
        code = _read_static_file("base.js") + _read_static_file(self.script)
        # With no "<" in it, no name can end the script element that holds the data.
        data = json.dumps(self.data, separators=(",", ":"), allow_nan=False)
        data = data.replace("<", "\\u003c")
        return (
            '<div class="pcalib-figure">'
            f"<style>{_read_static_file('marks.css')}{_read_static_file('controls.css')}</style>"
            f"{_render_static_image(code, self.data)}"
            '<div class="pcalib-live tex2jax_ignore mathjax_ignore"></div>'
            f'<script type="application/json">{data}</script>'
            f"<script>(() => {{\n{code}\n"
            "base.mount(figure, document.currentScript.parentElement);\n})();</script>"
            "</div>"
        )


def _read_static_file(name: str) -> str:
    return files("pcalib.interactive").joinpath("static", name).read_text("utf-8")


def _render_static_image(code: str, data: dict[str, Any]) -> str:
    """Run the figure's own script once, here, and return its first view as an image.

    An image, because an untrusted notebook strips scripts, styles and inline SVG.
    """
    still = dukpy.evaljs(f"{code}\nbase.still(figure, dukpy.data)", data=data)
    svg = _build_element(still["picture"])
    svg.set("xmlns", "http://www.w3.org/2000/svg")
    svg.insert(
        0,
        _build_element({"tag": "style", "children": [_read_static_file("marks.css")]}),
    )
    source = quote(tostring(svg, encoding="unicode"), safe=" =:/,;()")
    alt_text = escape("".join(_build_element(still["description"]).itertext()))
    return (
        f'<img class="pcalib-still" alt="{alt_text}" src="data:image/svg+xml,{source}">'
    )


def _build_element(node: dict[str, Any]) -> Element:
    """Convert a virtual DOM node of the script to XML."""
    props = node.get("props", {})
    element = Element(node["tag"], {name: str(props[name]) for name in props})
    for child in node["children"]:
        if not isinstance(child, str):
            element.append(_build_element(child))
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element
