import torch
import torch.nn.functional as F

x = torch.randn(1, 1, 3, 2)
y = F.scaled_dot_product_attention(x, x, x, is_causal=True, scale=0.5)
z = F.glu(y, dim=-1)
