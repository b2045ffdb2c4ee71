import torch

x = torch.randn(16)
y = torch.stft(x, 4, hop_length=2, window=torch.ones(4), return_complex=True)
z = torch.istft(y, 4, hop_length=2, window=torch.ones(4))
