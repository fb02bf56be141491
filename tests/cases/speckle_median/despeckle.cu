#include "median.cuh"

#define WINDOW_CASE(W)                                                   \
    case W:                                                              \
        median_filter<W><<<grid, block, 0, stream>>>(in, out, w, h);     \
        return true

bool despeckle(const float *in, float *out, int w, int h, int window, cudaStream_t stream)
{
    dim3 block(32, 4), grid((w + 31) / 32, (h + 3) / 4);
    switch (window) {
        WINDOW_CASE(3);
        WINDOW_CASE(5);
        WINDOW_CASE(9);
    }
    return false;
}
