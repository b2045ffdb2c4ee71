import torch

x = torch.randn(2, 5)
y = x.unfold(1, 2, 3)
z = torch.diagonal(y, offset=-1, dim1=0, dim2=2)
w = torch.diag_embed(x, offset=1)
