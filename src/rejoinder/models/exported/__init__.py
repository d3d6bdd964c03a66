"""The compiled LSTM as a folder of its own, with int8 weights."""
