"""`run`, with its outputs checked against a computation on the CPU."""

import numpy as np
import pytest
from cases import FOLDERS

gpu = pytest.mark.gpu

SOURCE = """
#include <cooperative_groups.h>
#include <cuda_fp16.h>
__global__ void axpy(float a, const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
struct View { int count; const double *data; short scale; };
struct Triple { float v[3]; };
__constant__ float bias[2];
namespace app { __device__ int counter; }
__global__ void mixed(View view, Triple t, cudaTextureObject_t table, __half h, double *out) {
    int i = threadIdx.x;
    if (i < view.count) out[i] = view.data[i] * view.scale + t.v[2] + tex1Dfetch<float>(table, i) + float(h) + bias[1];
    atomicAdd(&app::counter, 1);
}
extern "C" __global__ void reverse(int *p, int n) {
    extern __shared__ int tile[];
    for (int i = threadIdx.x; i < n; i += blockDim.x) tile[i] = p[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) p[i] = tile[n - 1 - i];
}
__global__ void ranks(int *p) { p[blockIdx.x] = cooperative_groups::this_cluster().block_rank(); }
__global__ void racy(int *p) { p[1 + atomicAdd(p, 1)] = blockIdx.x + (int)clock(); }
__global__ void spin(volatile int *p) { while (!*p) {} }
__global__ void wild(long address) { *(int *)address = 1; }
"""
AXPY = ["--kernel", "axpy", "--grid", "8"]
AXPY += ["--arg", "f32=0.5", "--arg", "f32:1000=iota", "--arg", "f32:1000=2", "--arg", "i32=1000"]


def compile_to(space, name, *flags):
    space.write("k.cu", SOURCE)
    assert space.ptxwatch("nvcc", "-arch=sm_90", *flags, "k.cu", "-o", name).returncode == 0
    return name


def arguments(*specs):
    return [word for spec in specs for word in ("--arg", spec)]


def dumped(space, name, dtype):
    return np.fromfile(space.work / "out" / f"{name}.bin", dtype)


def test_without_a_gpu_it_says_so(space):
    result = space.ptxwatch("run", compile_to(space, "k.cubin", "-cubin"), *AXPY, env={"CUDA_VISIBLE_DEVICES": ""})
    assert (result.returncode, result.stdout) == (3, "")
    assert "no usable GPU" in result.stderr
    assert space.ask("status")["running"] == 0


def test_mistakes_are_named_before_the_gpu_is_needed(space):
    cubin = compile_to(space, "k.cubin", "-cubin")
    space.write("short.cubin", (space.work / cubin).read_bytes()[:2000])
    space.write("notes.txt", "hello")
    np.save(space.work / "doubles.npy", np.zeros(4))
    for argv, words in [
        (["missing.cubin"], "cannot read"),
        (["short.cubin"], "truncated"),
        (["notes.txt"], "holds no device code"),
        ([cubin, "--kernel", "axpyy"], "axpy(float, float const*, float*, int)"),
        ([cubin, *AXPY[:-2]], "has 4 parameters, and 3 --arg were given"),
        ([cubin, *AXPY[:-1], "i64=1"], "takes 4 bytes, and --arg i64=1 passes 8"),
        ([cubin, "--arg", "f33=1"], "the types are"),
        ([cubin, "--arg", "u8=256"], "not a value of type u8"),
        ([cubin, "--arg", "f32:0=zero"], "the count"),
        ([cubin, "--arg", "f32:4=random:2:1"], "not a range"),
        ([cubin, "--arg", "f32:4=@doubles.npy"], "doesn't hold f32"),
        ([cubin, "--grid", "1,2,3,4"], "--grid takes"),
        ([cubin, "--shared", "4096"], "ambiguous"),
    ]:
        result = space.ptxwatch("run", *argv)
        assert (result.returncode, words in result.stderr) == (2, True), (argv, result.stderr)


@gpu
@pytest.mark.parametrize("flag", ["-cubin", "-fatbin", "-c", "-dc", "-ptx"])
def test_every_kind_of_file_runs_and_is_stored(space, flag):
    result = space.ask("run", compile_to(space, "k.out", flag), *AXPY, "--dump", "out")
    assert np.array_equal(dumped(space, "arg2", np.float32), 2 + 0.5 * np.arange(1000))
    assert result["kernel"] == "axpy(float, float const*, float*, int)"
    assert result["median_us"] > 0 and result["samples"] >= 200 and result["occupancy"] == 1
    assert result["races"] == []
    assert space.sql("SELECT job_id, device, registers FROM runs") == [(1, result["device"], result["registers"])]


@gpu
def test_structs_textures_symbols_and_files(space):
    compile_to(space, "k.cubin", "-cubin")
    data = np.linspace(0, 1, 64)
    np.save(space.work / "data.npy", data)
    specs = arguments("struct=i32=64,f64:64=@data.npy,i16=-3", "f32::3=iota", "tex:f32:64=iota", "f16=0.25", "f64:64")
    symbols = ["--symbol", "bias=f32:2=10", "--symbol", "app::counter=i32=5"]
    space.ask("run", "last", "--kernel", "mixed", *specs, *symbols, "--dump", "out")
    assert np.allclose(dumped(space, "arg4", np.float64), data * -3 + 2 + np.arange(64) + 0.25 + 10)
    assert dumped(space, "app::counter", np.int32) == 5 + 128


@gpu
def test_large_shared_memory_clusters_and_a_cold_cache(space):
    cubin = compile_to(space, "k.cubin", "-cubin")
    specs = arguments("i32:25600=iota", "i32=25600")
    result = space.ask("run", cubin, "--kernel", "reverse", "--shared", "100K", *specs, "--dump", "out", "--cold")
    assert np.array_equal(dumped(space, "arg0", np.int32), np.arange(25600)[::-1])
    assert result["occupancy_limit"] == "shared memory"
    space.ask(
        "run", cubin, "--kernel", "_Z5ranksPi", "--grid", "8", "--cluster", "4", "--arg", "i32:8", "--dump", "out"
    )
    assert list(dumped(space, "arg0", np.int32)) == [0, 1, 2, 3] * 2


@gpu
@pytest.mark.parametrize("variable", ["CUDA_LAUNCH_BLOCKING", "CUDA_FORCE_PTX_JIT"])
def test_a_kernel_is_timed_despite_variables_for_debugging(space, variable):
    cubin = compile_to(space, "k.cubin", "-cubin")
    result = space.ask("run", cubin, *AXPY, "--time", "5s", "--dump", "out", env={variable: "1"})
    assert np.array_equal(dumped(space, "arg2", np.float32), 2 + 0.5 * np.arange(1000))
    assert result["median_us"] > 0


# Each thread stores the block's height at its own place.
REQUIRED_BLOCK = """.version 8.0
.target sm_90
.address_size 64
.visible .entry heights(.param .u64 out)
.reqntid 32, 2, 1
{
    .reg .u32 %x, %y, %index, %height;
    .reg .u64 %at;
    ld.param.u64 %at, [out];
    cvta.to.global.u64 %at, %at;
    mov.u32 %x, %tid.x;
    mov.u32 %y, %tid.y;
    mov.u32 %height, %ntid.y;
    mad.lo.u32 %index, %y, 32, %x;
    mad.wide.u32 %at, %index, 4, %at;
    st.global.u32 [%at], %height;
    ret;
}
"""


@gpu
def test_a_kernel_gets_the_block_that_it_requires(space):
    space.write("k.ptx", REQUIRED_BLOCK)
    command = ["nvcc", "-arch=sm_90", "-cubin", "k.ptx"]
    assert space.run(*command).returncode == 0
    for file in ("k.ptx", "k.cubin"):
        assert space.ask("run", file, "--arg", "i32:128", "--dump", "out")["block"] == [32, 2, 1]
        assert list(dumped(space, "arg0", np.int32)) == [2] * 64 + [0] * 64
    result = space.ptxwatch("run", "k.cubin", "--arg", "i32:128", "--block", "64")
    assert (result.returncode, "a block of exactly 32,2,1" in result.stderr) == (2, True), result.stderr
    original = space.ask("tune", "--arg", "i32:128", "--", *command)["variants"][0]
    assert (original["block"], original["outputs"]) == ([32, 2, 1], "verified")


CLUSTERS = """#include <cooperative_groups.h>
__global__ void given(int *p) { p[blockIdx.x] = cooperative_groups::this_cluster().block_rank(); }
__global__ void __cluster_dims__(16) built_in(int *p) {
    p[blockIdx.x] = cooperative_groups::this_cluster().block_rank();
}
"""


@gpu
def test_clusters_of_sixteen_blocks(space):
    space.write("k.cu", CLUSTERS)
    assert space.run("nvcc", "-arch=sm_90", "-cubin", "k.cu").returncode == 0
    for launch, expected in [
        (["--kernel", "given", "--grid", "32", "--cluster", "16"], [*range(16)] * 2),
        (["--kernel", "built_in"], [*range(16)] + [-1] * 16),
    ]:
        space.ask("run", "k.cubin", *launch, "--arg", "i32:32=-1", "--dump", "out")
        assert list(dumped(space, "arg0", np.int32)) == expected
    result = space.ptxwatch("run", "k.cubin", "--kernel", "given", "--cluster", "64", "--arg", "i32:64")
    assert (result.returncode, "cluster" in result.stderr) == (1, True), result.stderr


@gpu
def test_arguments_are_derived_and_then_remembered(space):
    cubin = compile_to(space, "k.cubin", "-cubin")
    derived = space.ask("run", cubin, "--kernel", "axpy")
    assert (derived["arguments_from"], derived["outputs"][1]["written"]) == ("derived", 128)
    space.ask("run", cubin, *AXPY)
    again = space.ask("run", cubin, "--kernel", "axpy(float,float const*,float*,int)")
    assert (again["arguments_from"], again["grid"], again["outputs"][1]["written"]) == ("remembered", [8, 1, 1], 999)


@gpu
def test_bad_kernels_fail_clearly_and_the_next_run_is_unharmed(space):
    cubin = compile_to(space, "k.cubin", "-cubin")
    space.write("old.cu", "__global__ void k() {}")
    space.run("nvcc", "-arch=sm_75", "-cubin", "old.cu")
    for argv, status, words in [
        ([cubin, "--kernel", "spin", "--arg", "i32:1", "--time", "300ms"], 1, "still running after"),
        ([cubin, "--kernel", "wild", "--arg", "i64=16"], 1, "ILLEGAL_ADDRESS"),
        ([cubin, *AXPY[:-1], "i32=1010"], 1, "past the end of arg2"),
        ([cubin, *AXPY, "--block", "2048"], 1, "lower --block"),
        ([cubin, *AXPY, "--shared", "1M"], 1, "lower --shared"),
        ([cubin, *AXPY, "--symbol", "nobody=i32=1"], 2, "no __device__ or __constant__ variable"),
        ([cubin, *AXPY, "--device", "99"], 2, "there is no GPU 99"),
        (["old.cubin"], 2, "the code is for sm_75"),
    ]:
        result = space.ptxwatch("run", *argv)
        assert (result.returncode, words in result.stderr) == (status, True), (argv, result.stderr)
    assert space.ask("run", cubin, "--kernel", "racy", "--grid", "64", "--arg", "i32:9000")["races"] == ["arg0"]


HOST_BUILD = """
#include <cmath>
#include <cstdio>
#define __global__
#define __device__
#define __forceinline__ inline
struct { int x; } threadIdx, blockIdx, blockDim;
#include "stiff_newton.cu"
int main() {
    static double state[6144];
    if (fread(state, sizeof(state), 1, stdin) != 1) return 1;
    for (threadIdx.x = 0; threadIdx.x < 1024; threadIdx.x++) integrate(state, 0.05, 4, 1024);
    fwrite(state, sizeof(state), 1, stdout);
}
"""


@gpu
def test_the_demo_kernel_once_cured_computes_what_the_cpu_does(space):
    space.copy(FOLDERS["stiff_newton"])
    space.write("host.cpp", HOST_BUILD)
    assert space.run("c++", "-O1", "host.cpp", "-o", "host").returncode == 0
    state = np.random.default_rng(1).uniform(0.1, 1, 6144)
    np.save(space.work / "state.npy", state)
    command = ["--mem", "200M", "nvcc", "-arch=sm_90", "-cubin", "stiff_newton.cu"]
    assert space.ptxwatch(*command).returncode == 137
    space.apply(space.ptxwatch("why", "--patch").stdout)
    assert space.ptxwatch(*command).returncode == 0
    specs = arguments("f64:6144=@state.npy", "f64=0.05", "i32=4", "i32=1024")
    space.ask("run", "last", "--kernel", "integrate", "--grid", "8", *specs, "--dump", "out")
    expected = np.frombuffer(space.run("./host", input=state.tobytes(), text=False).stdout)
    assert np.allclose(dumped(space, "arg0", np.float64), expected, rtol=1e-9) and not np.allclose(expected, state)
