"""Scores, one module a family."""
