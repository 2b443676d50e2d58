"""What the training loop minimises."""
