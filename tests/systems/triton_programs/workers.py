"""The same compiles in Inductor's pool of workers."""

from kernels import build
from torch._inductor.compile_worker.subproc_pool import SubprocPool

pool = SubprocPool(2)
print([future.result() for future in [pool.submit(build, steps, 90) for steps in (2, 3)]])
pool.shutdown()
