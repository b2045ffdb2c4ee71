import torch
import torch.nn.functional as F

x = torch.randn(1, 1, 3, 4)
y = F.interpolate(x, scale_factor=1.5, mode="nearest")
z = F.interpolate(x, size=(2, 5), mode="bicubic", antialias=True)
w = F.interpolate(x, scale_factor=0.75, mode="bilinear")
