import torch

x = torch.rand(2, 3)
y = torch.xlogy(torch.zeros(3), x)
z = torch.logit(x, eps=0.25)
w = torch.logcumsumexp(z, 1)
