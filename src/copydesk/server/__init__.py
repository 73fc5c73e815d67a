"""The app, the HTTP API and the MCP server: thin fronts on the run handle."""
