"""Split, protect, draft, check, judge, select."""
