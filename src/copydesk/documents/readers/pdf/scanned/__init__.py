"""Pictures of text, as runs of words and rules.

`scans` is the way in. It cleans a picture for OCR with `pixels`, and has a `retry` at the words that were missed.
"""
