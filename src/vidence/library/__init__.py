"""The public API. The command line, the page and the MCP server are thin layers over it."""

from vidence.library.api import Library
from vidence.store.alerts import Alert

__all__ = ["Alert", "Library"]
