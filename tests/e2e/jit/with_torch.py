import ctypes
from pathlib import Path

import torch
from torch.utils.cpp_extension import load

Path("twice.cu").write_text(
    '__global__ void twice(float *p) { *p *= 2; }\nextern "C" void launch(float *p) { twice<<<1, 1>>>(p); }\n'
)
x = torch.tensor([21.0], device="cuda")
ctypes.CDLL(load("twice", ["twice.cu"], is_python_module=False)).launch(ctypes.c_void_p(x.data_ptr()))
print(x.item())
