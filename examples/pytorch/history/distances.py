import torch
import torch.nn.functional as F

x = torch.randn(3, 2)
y = torch.cdist(x, torch.ones(2, 2), p=1.5)
z = F.pdist(x, p=3)
w = F.cosine_similarity(x, x + 1, dim=1, eps=0.5)
