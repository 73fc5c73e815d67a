"""The Markdown that a model wrote for a crew with no cited report."""

from markdown_it import MarkdownIt


class SafeMarkdown(MarkdownIt):
    """HTML stays text, an image is never loaded, and a link leads only to the web or to mail."""

    def __init__(self) -> None:
        super().__init__("js-default", {"html": False, "breaks": True})
        self.disable("image")

    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))
