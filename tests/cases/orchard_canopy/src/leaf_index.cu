#include <cmath>

#include "agro/raster.h"

namespace agro {

__global__ void leaf_area(raster<const float> red, raster<const float> infrared, raster<float> out, float extinction)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    if (x >= out.box.width)
        return;
    float ndvi = (infrared(x, y) - red(x, y)) / (infrared(x, y) + red(x, y) + 1e-6f);
    float cover = fminf(fmaxf((ndvi - 0.15f) / 0.75f, 0.0f), 0.99f);
    out(x, y) = -logf(1.0f - cover) / extinction;
}

void leaf_index(raster<const float> red, raster<const float> infrared, raster<float> out, cudaStream_t stream)
{
    leaf_area<<<dim3((out.box.width + 127) / 128, out.box.height), 128, 0, stream>>>(red, infrared, out, 0.5f);
    check(cudaGetLastError());
}

}
