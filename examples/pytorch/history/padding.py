import torch
import torch.nn.functional as F

x = torch.randn(1, 1, 3, 3)
y = F.pad(x, (2, 1, 0, -1), mode="reflect")
z = F.pad(x, (1, 0, 1, 2), mode="circular")
w = F.pad(x, (0, 1, -1, 1), mode="replicate")
