"""Measurements of the shipped models. Run them from the checkout, as modules."""
