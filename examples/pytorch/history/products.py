import torch

x = torch.randn(2, 2)
y = torch.addmm(x, x, x, beta=0, alpha=2)
z = torch.einsum("ii,ij->j", x, y)
w = torch.addr(x, z, z, beta=0.5)
