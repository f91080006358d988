"""Build DOT source with HTML-like labels, and render it with the Graphviz in pygraphviz."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import batched

import graphviz
import pygraphviz

from stagewise.report import palette, svg
from stagewise.report.formatting import wrap_text


def format_label(label: str, width: int, max_lines: int = 3, align: str = "center") -> str:
    """Wrap and escape user-supplied text for an HTML-like label."""
    lines = wrap_text(label, width, max_lines)
    return "".join(f'{escape_text(line)}<br align="{align}"/>' for line in lines)


def escape_text(text: str) -> str:
    # Graphviz expands \N and \G to node and graph names, even in an HTML-like label.
    return html.escape(text).replace("\\", "\\\\")


def apply_font(markup: str, size: float, colour: str = palette.TEXT, *, bold: bool = False) -> str:
    content = f"<b>{markup}</b>" if bold else markup
    return f'<font point-size="{size}" color="{colour}">{content}</font>'


def format_table(*rows: str, padding: int = 1) -> str:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table border="0" cellspacing="0" cellpadding="{padding}">{body}</table>'


def create_digraph(**layout: str) -> graphviz.Digraph:
    font = {"fontname": svg.FONT_FAMILY, "fontcolor": palette.TEXT}
    return graphviz.Digraph(
        graph_attr={**font, "pad": "0.08", **layout},
        node_attr={**font, "fontsize": "10.5", "color": palette.MUTED_TEXT, "penwidth": "0.8"},
        edge_attr={**font, "fontsize": "9.5", "color": palette.MUTED_TEXT, "arrowsize": "0.7"},
    )


def _format_legend_rows(colours: Mapping[str, str]) -> list[str]:
    entries = [
        apply_font(" ■ ", 12, colour) + apply_font(escape_text(wrap_text(name, 24, 1)[0] + " "), 9)
        for name, colour in colours.items()
    ]
    return ["".join(row) for row in batched(entries, 6, strict=False)]


def render_dot(dot_source: str, image_format: str) -> bytes:
    graph = pygraphviz.AGraph(string=dot_source)
    if image_format == "png":
        graph.graph_attr["dpi"] = svg.PNG_DPI
    return bytes(graph.draw(format=image_format, prog="dot"))


@dataclass(frozen=True)
class GraphImage:
    """A graph, and the markup of the edge legend that it needs outside the page."""

    digraph: graphviz.Digraph
    edge_legend: str = ""

    def render_inline_svg(self) -> str:
        return svg.extract_inline_svg(render_dot(self._build_dot(), "svg").decode())

    def render_with_legend(self, colours: Mapping[str, str]) -> tuple[str, str]:
        """Return the SVG element, and the DOT source for `render_dot`."""
        dot_source = self._build_dot(self.edge_legend, *_format_legend_rows(colours))
        return svg.extract_inline_svg(render_dot(dot_source, "svg").decode()), dot_source

    def render_files(self, caption: svg.Caption) -> dict[str, bytes]:
        dot_source = self._build_dot(
            apply_font(format_label(caption.title, 70), 13, bold=True),
            apply_font(format_label(caption.subtitle, 100, 5), 10, palette.MUTED_TEXT),
            self.edge_legend,
            *_format_legend_rows(caption.key),
            apply_font(format_label(caption.note, 110, 6), 8.5, palette.MUTED_TEXT),
        )
        return {extension: render_dot(dot_source, extension) for extension in ("svg", "png")}

    def _build_dot(self, *header_lines: str) -> str:
        digraph = self.digraph.copy()
        if rows := [f"<td>{line}</td>" for line in header_lines if line]:
            # A browser can render a long line several percent wider than Graphviz measures it.
            digraph.attr(label=f"<{format_table(*rows, padding=3)}>", labelloc="t", pad="0.45,0.08")
        return str(digraph.source)
