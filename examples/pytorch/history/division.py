import torch

x = torch.tensor([-3.5, 1.25, 7.0])
y = torch.remainder(x, torch.tensor(1.5))
z = torch.div(x, 2, rounding_mode="floor")
w = torch.addcdiv(x, y, x, value=2)
