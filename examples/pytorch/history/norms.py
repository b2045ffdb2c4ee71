import torch

x = torch.randn(3, 3)
y = torch.linalg.vector_norm(x, ord=3, dim=1)
z = torch.renorm(x, 2, 0, 0.5)
w = torch.linalg.matrix_norm(x, ord=-2)
