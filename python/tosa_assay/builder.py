"""Builds graphs in code."""

__all__: list[str] = []
