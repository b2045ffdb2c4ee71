import torch

x = torch.eye(3) * 2 + 0.5
y = torch.linalg.cholesky(x)
z = torch.cholesky_solve(torch.ones(3, 1), y)
w = torch.linalg.solve_triangular(y, x, upper=False, unitriangular=True)
