import torch

x = torch.randn(2, 3)
y = torch.clamp(x, min=torch.tensor(-0.5), max=torch.tensor(0.5))
z = torch.copysign(y, x)
w = torch.lerp(x, z, 0.25)
