"""A report as Markdown, HTML and Word."""
