import torch

x = torch.randn(3, 2)
q, r = torch.linalg.qr(x)
s = torch.linalg.svdvals(x)
e = torch.linalg.matrix_exp(r)
