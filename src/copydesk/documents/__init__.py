"""A file to a Document (blocks and tables, each with its place), and a Document to passages."""
