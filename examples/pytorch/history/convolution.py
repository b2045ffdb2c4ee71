import torch
import torch.nn.functional as F

x = torch.randn(1, 2, 5)
weight = torch.randn(2, 1, 2)
y = F.conv1d(x, weight, padding=1, dilation=2, groups=2)
z = F.conv_transpose1d(y, weight, stride=2, output_padding=1)
