"""What the tests and benchmarks share: a fake provider, models that play each role, and small builders."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
KEY = "sk-test-0123456789abcdefghij"
