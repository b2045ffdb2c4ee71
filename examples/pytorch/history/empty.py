import torch

x = torch.zeros(0, 3)
y = torch.logsumexp(x, 1)
z = torch.repeat_interleave(x, 2, dim=1)
w = torch.roll(z, 1, 0)
