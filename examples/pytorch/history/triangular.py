import torch

x = torch.randn(3, 3) + torch.eye(3) * 4
y = torch.triangular_solve(torch.ones(3, 1), x, upper=True, transpose=False).solution
z = torch.tril(x, diagonal=-1)
