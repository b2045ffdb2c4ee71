import torch
import torch.nn.functional as F

x = torch.randn(1, 1, 3, 3)
grid = F.affine_grid(torch.randn(1, 2, 3), (1, 1, 2, 2), align_corners=False)
y = F.grid_sample(x, grid, mode="bicubic", padding_mode="reflection", align_corners=True)
