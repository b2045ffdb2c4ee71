import torch

x = torch.tensor([0.0, 0.5, 2.0])
y = torch.pow(x, 2)
z = torch.float_power(2, x)
w = torch.ldexp(x, torch.tensor([1, 2, 3]))
