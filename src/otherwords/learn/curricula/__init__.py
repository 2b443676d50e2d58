"""Samplers: they choose each batch."""
