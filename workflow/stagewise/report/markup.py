"""HTML for the names that stay as they are in every language."""

from markupsafe import Markup


def format_code(name: str) -> Markup:
    """Mark `name` as a key, value or column of the study file."""
    return Markup("<code>{}</code>").format(name)
