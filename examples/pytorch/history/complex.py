import torch

x = torch.randn(3, dtype=torch.complex64)
y = torch.sgn(x.conj())
z = torch.acosh(y * 2)
w = torch.polar(z.real, z.imag)
