"""What the app, the API and MCP all call. Nothing here reaches beyond the project's documents, runs and `.env`.

Every method may be called from any thread, blocks unless it is async, and raises CopydeskError.
"""
