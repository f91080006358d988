"""A drawing of a model, which a notebook displays and which saves as an image."""

from pathlib import Path
from typing import Self

from stagewise.arguments import validate_arguments
from stagewise.errors import InputError
from stagewise.modeling import storage

IMAGE_SUFFIXES = (".svg", ".png", ".pdf")


class Drawing(str):
    """A string of SVG that a notebook displays. `StagedTree.draw` and `draw_tree` return one.

    Parameters
    ----------
    svg : str
        The SVG document.
    dot_source : str, optional
        The Graphviz source, from which PNG and PDF are rendered.

    Examples
    --------
    >>> import stagewise as sw
    >>> isinstance(sw.random_tree(3, max_parents=2, seed=1).draw(), str)
    True
    """

    _dot_source: str

    def __new__(cls, svg: str, dot_source: str = "") -> Self:
        """Create the string, and attach `dot_source` to it."""
        drawing = super().__new__(cls, svg)
        drawing._dot_source = dot_source
        return drawing

    @validate_arguments
    def save(self, path: str | Path) -> None:
        """Write the drawing as SVG, PNG or PDF.

        Parameters
        ----------
        path : str or pathlib.Path
            The file to write. Its suffix selects the format. Without a suffix, it is SVG.

        Examples
        --------
        >>> import tempfile
        >>> import stagewise as sw
        >>> with tempfile.TemporaryDirectory() as directory:
        ...     sw.random_tree(3, max_parents=2, seed=1).draw().save(f"{directory}/aldag.svg")
        """
        from stagewise.report.graphs.dot import render_dot

        suffix = Path(path).suffix.lower() or ".svg"
        if suffix not in IMAGE_SUFFIXES:
            raise InputError(f"`path` must end in one of {IMAGE_SUFFIXES}, not in {suffix!r}.")
        content = self.encode() if suffix == ".svg" else render_dot(self._dot_source, suffix[1:])
        storage.write_file(path, content)

    def _repr_svg_(self) -> str:
        return str(self)
