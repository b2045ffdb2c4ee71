import torch

x = torch.randn(4)
index = torch.tensor([0, 0, 2])
y = torch.scatter_reduce(x, 0, index, torch.randn(3), "prod", include_self=False)
z = torch.index_add(x, 0, index, torch.ones(3), alpha=2)
