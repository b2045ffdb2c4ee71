"""The pytest adapter of fz-ci(1)."""

from .cases import Case

__all__ = ["Case"]
