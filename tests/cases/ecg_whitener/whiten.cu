// Adaptive whitening of ECG leads: a recursive least squares filter per lead.
#define ECG_KERNEL(threads, blocks) __global__ void __launch_bounds__(threads, blocks)

namespace ecg {

template <typename T, int Order>
class Rls
{
public:
    __device__ explicit Rls(T delta)
    {
#pragma unroll
        for (int i = 0; i < Order; ++i) {
            w_[i] = x_[i] = 0;
#pragma unroll
            for (int j = 0; j < Order; ++j) p_[i][j] = i == j ? delta : 0;
        }
    }

    __device__ T operator()(T sample, T forget)
    {
        T g[Order], denom = forget, err = sample;
#pragma unroll
        for (int i = 0; i < Order; ++i) {
            g[i] = 0;
#pragma unroll
            for (int j = 0; j < Order; ++j) g[i] += p_[i][j] * x_[j];
            denom += g[i] * x_[i];
            err -= w_[i] * x_[i];
        }
        const T inv = 1 / denom, grow = 1 / forget;
#pragma unroll
        for (int i = Order - 1; i >= 0; --i) {
            w_[i] += g[i] * inv * err;
#pragma unroll
            for (int j = 0; j < Order; ++j) p_[i][j] = (p_[i][j] - g[i] * inv * g[j]) * grow;
            x_[i] = i ? x_[i - 1] : sample;
        }
        return err;
    }

private:
    T p_[Order][Order], w_[Order], x_[Order];
};

ECG_KERNEL(256, 8)
remove_baseline(float* signal, int leads, int samples)
{
    const int lead = blockIdx.x * blockDim.x + threadIdx.x;
    if (lead >= leads) return;
    float level = signal[lead];
    for (int t = 0; t < samples; ++t) {
        level += 0.002f * (signal[t * leads + lead] - level);
        signal[t * leads + lead] -= level;
    }
}

ECG_KERNEL(256, 4)
whiten(const float* signal, float* residual, int leads, int samples, float forget)
{
    const int lead = blockIdx.x * blockDim.x + threadIdx.x;
    if (lead >= leads) return;
    Rls<float, 10> filter(100.f);
    for (int t = 0; t < samples; ++t)
        residual[t * leads + lead] = filter(signal[t * leads + lead], forget);
}

}  // namespace ecg
