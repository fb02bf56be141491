"""usage: program.py CUBIN SCENE... Launches the kernels of played.cu on the stand-in driver."""

import os
import re
import struct
import sys
from array import array
from ctypes import CDLL, addressof, byref, c_size_t, c_uint64, c_void_p, create_string_buffer, memmove
from pathlib import Path

N = 64
driver, image, module = CDLL("libcuda.so.1"), Path(sys.argv[1]).read_bytes(), c_void_p()
driver.cuInit(0)
driver.cuModuleLoadData(byref(module), image)
functions = {}


def upload(data):
    address, data = c_uint64(), bytes(data)
    driver.cuMemAlloc_v2(byref(address), c_size_t(len(data)))
    memmove(address.value, data, len(data))
    return address.value


def floats(count=N):
    return upload(array("f", range(1, count + 1)))


def function(name):
    if name not in functions:
        symbol = re.search(rb"\0(_Z\w*%b\w*)\0" % name.encode(), image)[1]
        driver.cuModuleGetFunction(byref(functions.setdefault(name, c_void_p())), module, symbol)
    return functions[name]


def launch(name, *parameters, blocks=1, stream=0):
    values = [create_string_buffer(struct.pack("Q", item) if isinstance(item, int) else item) for item in parameters]
    config = struct.pack("7IPPI", blocks, 1, 1, N, 1, 1, 0, stream, 0, 0)
    driver.cuLaunchKernelEx(config, function(name), (c_void_p * len(values))(*map(addressof, values)), None)


def set_variable(name, data):
    address = c_uint64()
    driver.cuModuleGetGlobal_v2(byref(address), byref(c_size_t()), module, name)
    memmove(address.value, data, len(data))


def plain():
    for factor in (2, 3, 4):
        both = floats(700_000)
        launch("plain", both + 2_000_000, both, struct.pack("f", factor))


def pointers():
    launch("in_struct", struct.pack("iPP", N, floats(), floats()))
    launch("by_table", upload(array("Q", [floats(), floats(2 * N) + 8])))
    first, _ = floats(), floats()
    launch("to_end", first, first + 4 * N)
    launch("relink", upload(bytes(16 * N)))
    set_variable(b"target", struct.pack("P", floats()))
    set_variable(b"weight", struct.pack("f", 5))
    launch("with_globals")
    handle = c_uint64()
    for _ in range(3):
        driver.cuTexObjectCreate(byref(handle), struct.pack("iPiiN", 2, floats(), 0x20, 1, 4 * N).ljust(144, b"\0"))
    launch("textured", floats(), handle.value)
    launch("halve", upload(array("Q", [floats()] * N)))


def idle():
    launch("halve", upload(bytes(8 * N)))


def by_chance():
    launch("by_chance", floats(2 * N))


def racing():
    launch("racing", floats())


def graph():
    driver.cuStreamBeginCapture_v2()
    launch("relink", upload(bytes(16 * N)))
    driver.cuStreamEndCapture()


def cluster():
    for attribute, blocks in enumerate((4, 1, 1), start=11):  # CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH and so on
        driver.cuFuncSetAttribute(function("ranks"), attribute, blocks)
    launch("ranks", floats(), blocks=8)


def other_context():
    launch("plain", floats(), floats(), struct.pack("f", 2), stream=0x100)


def recapture():
    driver.cuStreamBeginRecaptureToGraph()
    other_context()
    driver.cuStreamEndCapture()


def stretch():
    for _ in range(3):
        launch("stretchILi256", floats(), blocks=100)
    launch("stretchILi1E", floats(), blocks=100)


def fork():
    if not os.fork():
        sys.exit()
    os.wait()


def crash():
    os.kill(os.getpid(), 15)


for scene in sys.argv[2:]:
    globals()[scene]()
print("played")
