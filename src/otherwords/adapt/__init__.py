"""Tuning a paraphraser on plain sentences. It joins the pipeline and training."""
