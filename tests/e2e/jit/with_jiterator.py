import torch

twice = torch.cuda.jiterator._create_jit_fn("template <typename T> T twice(T x) { return x * 2; }")
print(twice(torch.tensor([21.0], device="cuda")).item())
