"""Checking a claim against the lines that it cites: by code, then by a reviewer who is itself tested."""
