import torch

x = torch.tensor([0.0, 0.5, 3.0])
y = torch.special.i1e(x)
z = torch.sinc(x)
w = torch.polygamma(2, x + 1)
