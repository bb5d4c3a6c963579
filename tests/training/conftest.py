import os

import torch

# Without a GPU, Triton runs kernels in NumPy. It reads this when it is first imported.
if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"
