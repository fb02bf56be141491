import cupy

x = cupy.array([21.0], dtype="float32")
cupy.RawKernel('extern "C" __global__ void twice(float *p) { *p *= 2; }', "twice", backend="nvcc")((1,), (1,), (x,))
print(x.get()[0])
