"""Training sets that `augment` reads and writes, one module a format."""
