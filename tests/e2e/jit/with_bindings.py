import numpy
from cuda.bindings import driver, nvjitlink, nvrtc


def ok(status, *results):
    assert status == 0, status
    return results[0] if results else None


program = ok(*nvrtc.nvrtcCreateProgram(b'extern "C" __global__ void twice(float *p) { *p *= 2; }', b"a.cu", 0, [], []))
ok(*nvrtc.nvrtcCompileProgram(program, 1, [b"-arch=compute_80"]))
ptx = b" " * ok(*nvrtc.nvrtcGetPTXSize(program))
ok(*nvrtc.nvrtcGetPTX(program, ptx))

ok(*driver.cuInit(0))
device = ok(*driver.cuDeviceGet(0))
ok(*driver.cuCtxSetCurrent(ok(*driver.cuDevicePrimaryCtxRetain(device))))
names = (f"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_{part}" for part in ("MAJOR", "MINOR"))
major, minor = (ok(*driver.cuDeviceGetAttribute(getattr(driver.CUdevice_attribute, name), device)) for name in names)
link = nvjitlink.create(1, [f"-arch=sm_{major}{minor}"])
nvjitlink.add_data(link, nvjitlink.InputType.PTX, ptx, len(ptx), "a.ptx")
nvjitlink.complete(link)
cubin = bytearray(nvjitlink.get_linked_cubin_size(link))
nvjitlink.get_linked_cubin(link, cubin)

kernel = ok(*driver.cuModuleGetFunction(ok(*driver.cuModuleLoadData(bytes(cubin))), b"twice"))
x, memory = numpy.array([21], dtype="float32"), ok(*driver.cuMemAlloc(4))
pointer = numpy.array([int(memory)], dtype="uint64")
parameters = numpy.array([pointer.ctypes.data], dtype="uint64")
ok(*driver.cuMemcpyHtoD(memory, x.ctypes.data, 4))
ok(*driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, parameters.ctypes.data, 0))
ok(*driver.cuMemcpyDtoH(x.ctypes.data, memory, 4))
print(x[0])
