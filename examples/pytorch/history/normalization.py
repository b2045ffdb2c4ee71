import torch
import torch.nn.functional as F

x = torch.randn(2, 4, 2)
y = F.group_norm(x, 2, torch.ones(4), eps=0.01)
z = F.batch_norm(x, torch.zeros(4), torch.ones(4), training=True)
w = F.rms_norm(x, (2,), eps=0.5)
