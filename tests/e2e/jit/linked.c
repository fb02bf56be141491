/* A program that links NVRTC and nvJitLink. */
#include <nvJitLink.h>
#include <nvrtc.h>
#include <stdio.h>

int main(void)
{
    static char ptx[1 << 16];
    const char *options[] = {"-arch=sm_90"};
    nvrtcProgram program;
    nvJitLinkHandle link;
    size_t ptx_bytes = 0, cubin_bytes = 0;

    nvrtcCreateProgram(&program, "__global__ void one(int *p) { *p = 1; }", "one.cu", 0, NULL, NULL);
    nvrtcCompileProgram(program, 0, NULL);
    nvrtcGetPTXSize(program, &ptx_bytes);
    nvrtcGetPTX(program, ptx);
    nvJitLinkCreate(&link, 1, options);
    nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, ptx, ptx_bytes, "one.ptx");
    nvJitLinkComplete(link);
    nvJitLinkGetLinkedCubinSize(link, &cubin_bytes);
    printf("%zu %zu\n", ptx_bytes, cubin_bytes);
    return nvrtcDestroyProgram(&program) || nvJitLinkDestroy(&link) || !cubin_bytes;
}
