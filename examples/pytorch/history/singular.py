import torch

x = torch.tensor([[1.0, 2.0], [2.0, 4.5]])
y = torch.linalg.det(x)
z = torch.linalg.pinv(x)
w = torch.linalg.matrix_power(x, -2)
