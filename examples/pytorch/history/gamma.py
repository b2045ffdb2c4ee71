import torch

x = torch.rand(3) + 2
y = torch.mvlgamma(x, 2)
z = torch.special.erfcx(x)
w = torch.special.log_ndtr(-x)
