"""Reading with a trained model, on ONNX Runtime."""
