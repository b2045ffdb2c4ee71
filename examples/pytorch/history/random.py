import torch
import torch.nn.functional as F

x = torch.randn(2, 3)
y = F.dropout(x, 0.5)
z = F.rrelu(x, training=True)
w = torch.normal(x, 1.0)
