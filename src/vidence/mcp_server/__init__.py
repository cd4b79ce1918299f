"""The library's tools for an agent, over the Model Context Protocol. It needs the "mcp" extra."""
