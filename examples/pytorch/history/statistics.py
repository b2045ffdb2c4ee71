import torch

x = torch.randn(2, 4)
y = torch.std(x, dim=1, correction=0)
z = torch.quantile(x, 0.3, dim=1, interpolation="midpoint")
w = torch.cov(x, correction=1)
