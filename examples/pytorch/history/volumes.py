import torch
import torch.nn.functional as F

x = torch.randn(1, 1, 2, 3, 3)
y = F.avg_pool3d(x, 2, stride=1, padding=1, count_include_pad=False)
z = F.adaptive_avg_pool3d(x, (1, 2, 4))
w = F.max_pool3d(x, 2, ceil_mode=True)
