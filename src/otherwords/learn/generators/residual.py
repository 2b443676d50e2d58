"""The residual LSTM: stacked layers, each above the first adding to its input."""

from otherwords.learn.generators.seq2seq import Seq2Seq


class ResidualLstm(Seq2Seq):
    is_residual = True
