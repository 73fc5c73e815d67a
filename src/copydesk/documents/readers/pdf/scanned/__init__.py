"""Pictures of text, as runs of words and rules. `scans` is the way in, and cleans a picture for OCR with `pixels`."""
