import torch

x = torch.randn(3, 3)
tau = torch.tensor([0.5, 1.5, 1.0])
y = torch.linalg.householder_product(x, tau)
z = torch.ormqr(x, tau, y, left=True, transpose=False)
