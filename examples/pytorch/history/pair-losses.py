import torch
import torch.nn.functional as F

x = torch.randn(4)
t = torch.rand(4)
y = F.smooth_l1_loss(x, t, beta=0.5, reduction="sum")
z = F.binary_cross_entropy_with_logits(x, t, pos_weight=t)
w = F.kl_div(x, t, reduction="none", log_target=True)
