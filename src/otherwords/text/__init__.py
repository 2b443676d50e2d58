"""Sentences, spans and distances. No models."""
