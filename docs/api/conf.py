"""The Python reference. Sphinx makes it, since Doxygen would show the private modules and not what cuout exports."""

import sys
from pathlib import Path

from sphinx.util import logging

sys.path.insert(0, str(Path(__file__).parents[2] / "python"))

project = "cuout"
extensions = ["sphinx.ext.autodoc"]
default_role = "py:obj"
autodoc_default_options = {"members": True, "undoc-members": True, "inherited-members": "BaseException, str"}
autodoc_member_order = "groupwise"
autodoc_mock_imports = ["pytest"]
html_show_copyright = html_show_sourcelink = False


def require_docstring(app, what, name, value, options, lines):
    """Warns of a public name with no docstring, which `sphinx-build -W` makes an error."""
    if not any(lines):
        logging.getLogger(__name__).warning("%s is not documented", name)


def setup(app):
    app.connect("autodoc-process-docstring", require_docstring)
