import torch
import torch.nn.functional as F

x = torch.tensor([-1.0, 0.0, 0.25, 2.0])
y = F.softshrink(x, 0.5)
z = F.hardshrink(x, 0.5)
w = F.threshold(x, 0.1, 3.0)
