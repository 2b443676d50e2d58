"""Tree-LSTM layers: compiled for a CPU, and in plain torch for any other device."""
