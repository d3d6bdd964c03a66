"""The LSTM as ONNX graphs, which is how it replies on a CPU: they start sooner than PyTorch, and run faster."""
