"""Parsed files, kept under their content and the version of their reader."""
