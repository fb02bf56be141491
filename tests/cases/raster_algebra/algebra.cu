#include "pixel_types.h"

template <class A, class B, class Out>
__global__ void combine(const A *a, const B *b, Out *out, float gain, float nodata, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float x = a[i], y = b[i];
        float index = x == nodata || y == nodata ? nodata : gain * (x - y) / (x + y);
        out[i] = static_cast<Out>(index);
    }
}

template <class T> __global__ void fill(T *out, float value, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = static_cast<T>(value);
}

void clear_band(band &out, float value)
{
    DISPATCH_PIXEL(out.type, pixel_t, {
        fill<<<(out.size + 255) / 256, 256>>>(static_cast<pixel_t *>(out.data), value, out.size);
    });
}

bool normalized_difference(const band &a, const band &b, band &out, float gain, float nodata)
{
    if (a.type != b.type || a.size != b.size)
        return false;
    DISPATCH_PIXEL(a.type, left_t, {
        DISPATCH_PIXEL(b.type, right_t, {
            DISPATCH_PIXEL(out.type, out_t, {
                combine<<<512, 256>>>(static_cast<const left_t *>(a.data), static_cast<const right_t *>(b.data),
                                      static_cast<out_t *>(out.data), gain, nodata, a.size);
            });
        });
    });
    return true;
}
