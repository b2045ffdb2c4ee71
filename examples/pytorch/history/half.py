import torch

x = torch.randn(2, 3, dtype=torch.bfloat16)
y = torch.softmax(x * 8, 1)
z = torch.cumsum(y.half(), 0)
w = torch.log_softmax(z, 0, dtype=torch.float32)
