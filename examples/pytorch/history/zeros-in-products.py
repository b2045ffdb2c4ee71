import torch

x = torch.tensor([[2.0, 0.0, 3.0], [0.0, 0.0, 1.5]])
y = torch.cumprod(x, 1)
z = torch.prod(x, 0, keepdim=True)
