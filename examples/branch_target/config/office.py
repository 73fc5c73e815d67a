"""This example's own tool and guardrail."""

import uuid
from email.message import EmailMessage
from email.utils import formatdate
from pathlib import Path

from crewai import TaskOutput


def write_email(to: str, subject: str, body: str, run_dir: Path) -> str:
    """Viết một thư điện tử và đặt vào hộp thư đi."""
    message = EmailMessage()  # it refuses a line break in a header
    message["From"] = "vanhanh@example.com"
    message["To"] = to
    message["Subject"] = subject
    message["Date"] = formatdate(localtime=True)
    message.set_content(body)
    path = run_dir / "outbox" / f"{uuid.uuid4().hex[:8]}.eml"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(message.as_bytes())
    return f"Thư gửi {to} đã nằm trong hộp thư đi."


def gives_percentage(output: TaskOutput) -> tuple[bool, str]:
    if "%" in output.raw:
        return True, output.raw
    return False, "Hãy nêu tỷ lệ hoàn thành chỉ tiêu, tính bằng %. Đừng viết lại thư."
