"""`python -m src.main ARGS` is `copydesk ARGS`, whether or not the project is installed."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent))
    from copydesk.cli import main

    sys.exit(main())
