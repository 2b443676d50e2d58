"""Readers for users' files, one module a format."""
