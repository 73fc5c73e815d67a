"""What a scripted role reads from a request."""

import re


def context(received, label):
    """The text of each output whose label starts with this."""
    parts = re.split(r"\n\n-{10}\n\n|working with:\n", received.text)
    return [part.partition("\n")[2] for part in parts if part.startswith(f"## {label}")]


def lines(received):
    """The numbered lines of evidence in the request, by id."""
    return dict(re.findall(r"^ *\[(\w+)\] (.*)$", received.text, re.MULTILINE))
