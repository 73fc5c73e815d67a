"""The file that `--format` asks for. The run's work is done and paid for by now, so a failure here is only a note."""

from collections.abc import Callable

from copydesk.config.spec import Spec
from copydesk.errors import ConfigError, CopydeskError
from copydesk.report.content import Report
from copydesk.text import one_line


def render_printed(spec: Spec, report: Report | None, text: str) -> tuple[dict[str, bytes], list[str]]:
    """The file by its name, or no file; and notes for the author."""
    if not spec.options.format:
        return {}, []
    name, notes = f"report.{spec.options.format}", list[str]()
    try:
        return {name: _render(spec, report, text, notes.append)}, notes
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Typst is no Exception
        cause = str(error) if isinstance(error, CopydeskError) else f"{type(error).__name__}: {error}"
        return {}, [f"{name} could not be made, but report.md and report.html are whole. {one_line(cause)}"]


def _render(spec: Spec, report: Report | None, text: str, warn: Callable[[str], None]) -> bytes:
    if spec.options.format == "pdf":
        from copydesk.render.pdf import to_pdf

        return to_pdf(report, text, spec.question, warn)
    from copydesk.render.word import to_docx

    if reference := spec.crew.report and spec.crew.report.reference_docx:
        try:
            return to_docx(report, text, spec.question, spec.config / reference)
        except ConfigError as error:  # it was checked at the start, but may have gone since
            warn(f"report.docx has the default look. {error}")
    return to_docx(report, text, spec.question)
