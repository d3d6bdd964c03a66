"""An LSTM model as ONNX graphs with int8 weights. Only writing one needs PyTorch."""
