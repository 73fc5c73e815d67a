"""A report as Markdown, HTML, Word and PDF, and the author's page of a run."""
