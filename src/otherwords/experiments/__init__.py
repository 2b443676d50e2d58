"""Scoring models, and comparing them in studies. It needs the `train` extra."""
