import torch

x = torch.tensor([[1.0, 1.0, 1.0], [0.0, 2.0, 2.0]])
y = torch.median(x)
z = torch.cummax(x, 1).values
w = torch.kthvalue(x, 2, dim=1).values
