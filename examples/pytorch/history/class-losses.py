import torch
import torch.nn.functional as F

x = torch.randn(3, 4)
labels = torch.tensor([0, 3, 1])
y = F.cross_entropy(x, labels, ignore_index=1, label_smoothing=0.25)
z = F.multi_margin_loss(x, labels, p=2, margin=0.5)
