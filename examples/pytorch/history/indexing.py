import torch

x = torch.randn(3, 3)
y = torch.take_along_dim(x, torch.tensor([[0], [2], [1]]), 1)
z = torch.masked_scatter(x, x > 0, x * 2)
w = torch.index_fill(x, 1, torch.tensor([-1]), 0.5)
