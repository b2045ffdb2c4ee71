import torch
import torch.nn.functional as F

x = torch.randn(1, 1, 4, 4)
y = F.avg_pool2d(x, 3, stride=2, padding=1, ceil_mode=True, divisor_override=2)
z = F.adaptive_max_pool2d(x, (3, 2))
w = F.max_pool2d(x, 2, stride=1, padding=1, dilation=2)
