"""Turns the warnings in a world's log into Python's."""

import collections
import os
import re
import sys
import warnings

from . import native
from .errors import WorldWarning

MOST_SIMILAR, MOST_WARNINGS = 10, 100  # as for the command


class Log:
    """Holds warnings until the library has returned, because a filter may make one an exception,
    which could not pass through C. It must outlive its world."""

    def __init__(self) -> None:
        pending: collections.deque[str] = collections.deque()
        counts: collections.Counter[str] = collections.Counter()

        def write(_: int, level: int, line: bytes) -> None:
            text = line.decode(errors="replace")
            pattern = re.sub(r"[-.0-9]", "", text)
            if level != native.LOG_WARNING or sum(counts.values()) == MOST_WARNINGS:
                return
            if counts[pattern] < MOST_SIMILAR:
                counts[pattern] += 1
                if sum(counts.values()) == MOST_WARNINGS:
                    text += " (this world's later warnings are not shown)"
                elif counts[pattern] == MOST_SIMILAR:
                    text += " (later warnings like this one are not shown)"
                pending.append(text)

        self._pending = pending
        self.callback = native.covey_log(native.log_writer(write))

    def warn(self) -> None:
        """Attributes them to the line that called into this package."""
        if not self._pending:
            return
        level, frame, package = 1, sys._getframe(), os.path.dirname(__file__)
        while frame.f_back and os.path.dirname(frame.f_code.co_filename) == package:
            level, frame = level + 1, frame.f_back
        while self._pending:
            warnings.warn(self._pending.popleft(), WorldWarning, stacklevel=level)
