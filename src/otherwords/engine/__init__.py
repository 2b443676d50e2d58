"""Model folders, and building and running int8 models. Never imports torch."""
