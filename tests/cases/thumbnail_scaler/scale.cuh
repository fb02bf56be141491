#pragma once

namespace img {

template <class T> struct plane {
    T *data;
    int width, height, stride;
};

__device__ inline float lanczos2(float d)
{
    return fabsf(d) < 1e-4f ? 1.0f : sinpif(d) * sinpif(0.5f * d) / (4.934802f * d * d);
}

template <class In, class Out, int Channels> __global__ void resample(plane<const In> from, plane<Out> to)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    if (x >= to.width)
        return;
    float u = (x + 0.5f) * from.width / to.width - 0.5f, v = (y + 0.5f) * from.height / to.height - 0.5f;
    int left = int(floorf(u)) - 1, top = int(floorf(v)) - 1;
    float sum[Channels] = {}, total = 0;
    for (int j = 0; j < 4; ++j) {
        const In *row = from.data + min(max(top + j, 0), from.height - 1) * from.stride;
        float down = lanczos2(top + j - v);
        for (int i = 0; i < 4; ++i) {
            float w = down * lanczos2(left + i - u);
            total += w;
            for (int c = 0; c < Channels; ++c)
                sum[c] += w * row[min(max(left + i, 0), from.width - 1) * Channels + c];
        }
    }
    for (int c = 0; c < Channels; ++c)
        to.data[y * to.stride + x * Channels + c] = Out(sum[c] / total);
}

template <class In, class Out, int Channels> void scale(plane<const In> from, plane<Out> to, cudaStream_t stream)
{
    resample<In, Out, Channels><<<dim3((to.width + 63) / 64, to.height), 64, 0, stream>>>(from, to);
}

}
