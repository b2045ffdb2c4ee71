import torch
import torch.nn.functional as F

x = torch.randn(1, 4, 2, 2)
y = F.unfold(x, 2, padding=1, stride=2)
z = F.fold(y, (2, 2), 2, padding=1, stride=2)
w = F.pixel_shuffle(z, 2)
