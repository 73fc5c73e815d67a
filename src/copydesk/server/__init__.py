"""The fronts that stay running: the app, the HTTP API and the MCP server.

core/         the project's documents, runs and model, as all three see them. `Desk` holds them
api/          the routes under /api
app/          the pages
guards        who is let in, and what a browser may do with a response
application   those three as one ASGI application, which `listener` serves on loopback
mcp/          the tools for an assistant
"""
