"""The built-in tools, users' functions and MCP servers, all as one type of Tool."""
