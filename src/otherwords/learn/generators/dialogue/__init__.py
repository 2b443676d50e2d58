"""The five dialogue models, one module each."""
