"""What `run` asks of the driver, on GPUs that a stand-in plays. Its kernels do nothing."""

import subprocess

import pytest
from harness import toolkit_folder

# It keeps the documented rules that matter here, and compiles PTX with the real ptxas.
DRIVER = r"""
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define SUCCEEDS(name) int stub_##name(void) __asm__(#name); int stub_##name(void) { return 0; }
#define ENTRY(name, ...) int stub_##name(__VA_ARGS__) __asm__(#name); int stub_##name(__VA_ARGS__)
SUCCEEDS(cuDeviceGet) SUCCEEDS(cuDevicePrimaryCtxRetain) SUCCEEDS(cuCtxSetCurrent) SUCCEEDS(cuModuleLoadData)
SUCCEEDS(cuModuleGetFunction) SUCCEEDS(cuModuleGetGlobal_v2) SUCCEEDS(cuTexObjectCreate) SUCCEEDS(cuStreamCreate)
SUCCEEDS(cuEventCreate) SUCCEEDS(cuEventRecord) SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuGetErrorName)
SUCCEEDS(cuGetErrorString) SUCCEEDS(cuDriverGetVersion) SUCCEEDS(cuDeviceGetName) SUCCEEDS(cuLinkCreate_v2)
SUCCEEDS(cuOccupancyMaxActiveBlocksPerMultiprocessor) SUCCEEDS(cuMemAlloc_v2) SUCCEEDS(cuMemcpyHtoD_v2)
SUCCEEDS(cuMemcpyDtoH_v2) SUCCEEDS(cuMemcpyDtoDAsync_v2) SUCCEEDS(cuMemsetD8Async)
static volatile unsigned gate;
static unsigned ticket, arch, is_blocking, allows_large_clusters;
static char linked[1 << 16];
static size_t linked_bytes;
ENTRY(cuInit, void) { arch = atoi(getenv("GPU_ARCH")); is_blocking = !!getenv("CUDA_LAUNCH_BLOCKING"); return 0; }
ENTRY(cuDeviceGetCount, int *count) { *count = 1; return 0; }
ENTRY(cuDeviceGetAttribute, int *value, int which) {
    *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? arch / 10
           : which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? arch % 10 : 2048;
    return 0;
}
ENTRY(cuFuncGetAttribute, int *value, int which) {
    *value = which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
    return 0;
}
ENTRY(cuFuncSetAttribute, void *function, int which, int value) {
    if (which == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) allows_large_clusters = value;
    return 0;
}
ENTRY(cuMemHostAlloc, volatile void **host) { *host = &gate; return 0; }
SUCCEEDS(cuMemHostGetDevicePointer_v2)
ENTRY(cuStreamWaitValue32_v2, void *stream, CUdeviceptr at, unsigned value) { ticket = value; return 0; }
ENTRY(cuEventElapsedTime, float *milliseconds) { *milliseconds = 0.01f; return 0; }
ENTRY(cuLaunchKernelEx, const CUlaunchConfig *config) {
    /* The real one would wait for ever. */
    if (is_blocking && gate != ticket) return CUDA_ERROR_LAUNCH_TIMEOUT;
    /* Where a test has clusters, one is the whole grid. */
    if (config->gridDimX * config->gridDimY > 8 && !allows_large_clusters) return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    return 0;
}
ENTRY(cuLinkAddData_v2, void *state, int kind, const char *ptx) {
    char command[200];
    FILE *file;
    if (chdir(getenv("GPU_FOLDER")) || !(file = fopen("jit.ptx", "w"))) return CUDA_ERROR_UNKNOWN;
    fputs(ptx, file);
    fclose(file);
    sprintf(command, "ptxas -arch=sm_%ua jit.ptx -o jit.cubin 2>/dev/null", arch);
    if (system(command) || !(file = fopen("jit.cubin", "r"))) return CUDA_ERROR_INVALID_PTX;
    linked_bytes = fread(linked, 1, sizeof(linked), file);
    return fclose(file);
}
ENTRY(cuLinkComplete, void *state, void **cubin, size_t *bytes) { *cubin = linked; *bytes = linked_bytes; return 0; }
"""


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    command = ["cc", "-shared", "-fPIC", f"-I{toolkit_folder()}/include", "-xc", "-", "-o", folder / "libcuda.so.1"]
    subprocess.run(command, input=DRIVER, text=True, check=True)
    return folder


@pytest.fixture(autouse=True)
def with_driver(space, driver):
    space.env.update(LD_LIBRARY_PATH=str(driver), GPU_ARCH="90", GPU_FOLDER=str(space.work))
    space.env["PATH"] += f":{toolkit_folder()}/bin"


def write_ptx(space, name, arch="90", directives=""):
    header = f".version 8.8\n.target sm_{arch}\n.address_size 64\n"
    return space.write(f"{name}.ptx", f"{header}.visible .entry {name}()\n{directives}\n{{\nret;\n}}\n")


def assemble(space, name, arch="90", directives=""):
    result = space.run("ptxas", f"-arch=sm_{arch}", write_ptx(space, name, arch, directives), "-o", f"{name}.cubin")
    assert result.returncode == 0, result.stderr
    return f"{name}.cubin"


def fatbin(space, *targets):
    """Each image's kernel is named after its target, so a run shows which was chosen."""
    images = []
    for target in targets:
        kind, arch = target.split("_")
        file = assemble(space, target, arch) if kind == "sm" else write_ptx(space, target, arch)
        images.append(f"--image3=kind={'elf' if kind == 'sm' else 'ptx'},sm={arch},file={file}")
    result = space.run("fatbinary", "-64", "--create=k.fatbin", *images)
    assert result.returncode == 0, result.stderr
    return (space.work / "k.fatbin").read_bytes()


def test_blocking_launches_do_not_stop_the_timing(space):
    assert space.ask("run", assemble(space, "k"), env={"CUDA_LAUNCH_BLOCKING": "1"})["median_us"] == 10


@pytest.mark.parametrize(
    ("targets", "chosen"),
    [
        ("sm_90a compute_90 compute_90a", {90: "sm_90a", 120: "compute_90"}),
        ("sm_90 sm_90a", {90: "sm_90a"}),
        ("sm_100a sm_100f compute_90", {100: "sm_100a", 103: "sm_100f", 120: "compute_90"}),
        ("sm_100a compute_100f compute_90", {103: "compute_100f", 120: "compute_90"}),
        ("sm_120 compute_121", {121: "sm_120"}),
    ],
)
def test_the_image_is_the_one_that_the_runtime_would_choose(space, targets, chosen):
    fatbin(space, *targets.split())
    assert {arch: space.ask("run", "k.fatbin", env={"GPU_ARCH": str(arch)})["kernel"] for arch in chosen} == chosen


def test_code_for_one_architecture_is_refused_on_the_next(space):
    fatbin(space, "sm_100a", "compute_100a")
    for file in ("k.fatbin", "sm_100a.cubin", "compute_100a.ptx"):
        result = space.ptxwatch("run", file, env={"GPU_ARCH": "103"})
        assert (result.returncode, "the code is for sm_100a," in result.stderr) == (2, True), result.stderr


def test_each_object_of_a_program_has_its_own_choice(space):
    space.write("joined", b"".join(fatbin(space, target) for target in ("sm_100", "sm_103", "compute_90", "sm_80")))
    space.env["GPU_ARCH"] = "103"
    for kernel in ("sm_100", "sm_103", "compute_90"):
        assert space.ask("run", "joined", "--kernel", kernel)["kernel"] == kernel
    assert "the code is for sm_80," in space.ptxwatch("run", "joined", "--kernel", "sm_80").stderr
    assert "no kernel named other" in space.ptxwatch("run", "joined", "--kernel", "other").stderr


def test_a_required_block_is_used_and_no_other(space):
    space.ask("run", assemble(space, "k"), "--block", "256")
    cubin = assemble(space, "k", directives=".reqntid 32, 2")
    assert [space.ask("run", file)["block"] for file in (cubin, "k.ptx")] == [[32, 2, 1]] * 2
    result = space.ptxwatch("run", cubin, "--block", "64")
    assert (result.returncode, "a block of exactly 32,2,1" in result.stderr) == (2, True), result.stderr


@pytest.mark.parametrize(
    ("directives", "block"), [(".reqntid 64", [64, 1, 1]), (".reqntid 32, 8", [32, 8, 1]), (".maxntid 96", [96, 1, 1])]
)
def test_tune_starts_from_the_block_that_the_kernel_allows(space, directives, block):
    write_ptx(space, "k", directives=directives)
    rows = space.ask("tune", "--", "ptxas", "-arch=sm_90", "k.ptx", "-o", "k.cubin")["variants"]
    assert (rows[0]["block"], rows[0]["rejected"], rows[0]["median_us"]) == (block, None, 10)


def test_clusters_of_sixteen(space):
    plain, fixed = assemble(space, "plain"), assemble(space, "fixed", directives=".reqnctapercluster 4, 4")
    assert space.ask("run", plain, "--cluster", "16")["grid"] == [16, 1, 1]
    assert space.ask("run", fixed)["grid"] == [4, 4, 1]
    for argv, words in [
        ([fixed, "--cluster", "2"], "a cluster of exactly 4,4,1"),
        ([fixed, "--grid", "16"], "a multiple of 4,4,1"),
        ([plain, "--grid", "24", "--cluster", "16"], "a multiple of 16,1,1"),
    ]:
        result = space.ptxwatch("run", *argv)
        assert (result.returncode, words in result.stderr) == (2, True), (argv, result.stderr)
