"""A file to its parts (blocks and tables, each with its place), and the parts to passages.

In the order in which a file passes through:

    document    where to start: `load_document(path)` gives a Document
    workers/    the processes in which files are read, within `limits`
    cache/      the parts of each file that has been read
    readers/    one for each format. They share `files`, `encoding`, `legacy_fonts` and `tables/`
    parts       what a reader yields, each part with a `locator`. `gaps` sums up what is missing
    chunking/   joins blocks into `paragraphs`, gives their `sentences` a context, and cuts passages
    passage     what search finds, and the lines in it that a report cites
"""
