import numpy

if not hasattr(numpy, "row_stack"):  # Numba-CUDA 0.30 wants this name, which NumPy 2.5 has dropped.
    numpy.row_stack = lambda arrays: numpy.vstack(arrays)

from numba import cuda


@cuda.jit
def twice(p):
    p[0] *= 2


x = cuda.to_device(numpy.array([21], dtype="float32"))
twice[1, 1](x)
print(x.copy_to_host()[0])
