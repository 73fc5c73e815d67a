"""Pages to paragraphs, headings and tables, by their geometry alone.

`flow` is the way in. It strips each page's `margins`, labels its `key_figures`, cuts it into `columns`, takes out the
tables, and reads the rest as `prose`, with its `hyphens` mended.
"""
