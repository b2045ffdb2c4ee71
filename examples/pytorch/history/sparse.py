import torch

x = torch.eye(3).to_sparse_csr()
y = torch.sparse.mm(x, torch.randn(3, 2))
z = torch.sparse.softmax(y.to_sparse(), 1).to_dense()
