import torch
import torch.nn.functional as F

x = torch.linspace(-4, 4, 9)
y = F.hardswish(x)
z = F.softplus(y, beta=2, threshold=20)
w = F.celu(z, alpha=0.5)
