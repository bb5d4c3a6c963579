"""The network and its training. Only this package needs PyTorch."""
