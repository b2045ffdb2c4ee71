import torch

x = torch.randn(3, 3)
lu, pivots = torch.linalg.lu_factor(x)
y = torch.linalg.lu_solve(lu, pivots, torch.ones(3, 2), adjoint=True)
