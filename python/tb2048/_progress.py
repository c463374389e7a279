"""Progress of long jobs."""

from __future__ import annotations

import sys
from collections.abc import Callable

Progress = bool | Callable[[str, int, int], object]
"""True shows progress on standard error. A function is called with the stage, the boards done, and those in all."""


def observer(progress: Progress) -> Callable[[str, int | None, int | None], None] | None:
    def observe(text: str, done: int | None, total: int | None) -> None:
        if done is None or total is None:
            if progress is True:
                print(text, file=sys.stderr)
        elif callable(progress):
            progress(text, done, total)
        else:
            print(f"\r{text:<10}{done:>20,} of {total:<20,}", end="\n" if done >= total else "", file=sys.stderr)

    return observe if progress else None
