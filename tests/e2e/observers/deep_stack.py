"""A thread with a large stack compiles what the main thread couldn't, under a hard limit that NVRTC can't lift."""

import resource
import threading

from calls import compile_source

SOURCE = "__global__ void k(int *p) { *p = " + "(" * 4000 + "p[1]" + " + 1)" * 4000 + "; }"

resource.setrlimit(resource.RLIMIT_STACK, (2 << 20, 2 << 20))
threading.stack_size(256 << 20)
thread = threading.Thread(target=lambda: print(compile_source(SOURCE)["status"]))
thread.start()
thread.join()
