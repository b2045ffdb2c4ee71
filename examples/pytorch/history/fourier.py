import torch

x = torch.randn(2, 5)
y = torch.fft.rfft(x, n=4, norm="ortho")
z = torch.fft.irfft2(y, s=(2, 3))
w = torch.fft.hfft(y, n=7, dim=1)
