#pragma once

struct norm_params {
    const float *in, *residual, *gate, *weight;
    const unsigned char *keep;
    float *out;
    float2 *moments;
    float epsilon, keep_rate;
    int rows, width;
    bool centre;
};

template <int Width, bool Residual, bool Dropout, bool Gated, bool Centre, bool Moments> __global__ void norm_rows(norm_params p)
{
    constexpr int each = Width / 32;
    size_t base = size_t(blockIdx.x) * Width + threadIdx.x;
    float x[each], sum = 0, squares = 0;
#pragma unroll
    for (int k = 0; k < each; ++k) {
        x[k] = p.in[base + 32 * k];
        if (Dropout)
            x[k] = p.keep[base + 32 * k] ? x[k] / p.keep_rate : 0.0f;
        if (Residual)
            x[k] += p.residual[base + 32 * k];
        if (Gated)
            x[k] *= p.gate[base + 32 * k] / (1.0f + expf(-p.gate[base + 32 * k]));
        sum += x[k];
        squares += x[k] * x[k];
    }
    for (int gap = 16; gap; gap >>= 1) {
        sum += __shfl_xor_sync(~0u, sum, gap);
        squares += __shfl_xor_sync(~0u, squares, gap);
    }
    float mean = Centre ? sum / Width : 0.0f, spread = sqrtf(squares / Width - mean * mean + p.epsilon);
    if (Moments && threadIdx.x == 0)
        p.moments[blockIdx.x] = make_float2(mean, spread);
#pragma unroll
    for (int k = 0; k < each; ++k)
        p.out[base + 32 * k] = (x[k] - mean) / spread * p.weight[threadIdx.x + 32 * k];
}
