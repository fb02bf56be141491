// Kalman filtering of motion-capture trials, one trial per thread.
#include "tuning.h"

namespace gait {

template <int N> struct Filter {
    float x[N], P[N][N];

    __device__ void reset(const float* prior) {
        #pragma unroll
        for (int i = 0; i < N; ++i) {
            x[i] = 0.f;
            #pragma unroll
            for (int j = 0; j < N; ++j) P[i][j] = prior[i * N + j];
        }
    }

    __device__ void observe(const float* h, float z, float noise) {
        float Ph[N], s = noise;
        #pragma unroll
        for (int i = 0; i < N; ++i) {
            Ph[i] = 0.f;
            #pragma unroll
            for (int j = 0; j < N; ++j) Ph[i] += P[i][j] * h[j];
            s += h[i] * Ph[i];
            z -= h[i] * x[i];
        }
        const float inv = __frcp_rn(s);
        #pragma unroll
        for (int i = 0; i < N; ++i) {
            x[i] += Ph[i] * inv * z;
            #pragma unroll
            for (int j = 0; j < N; ++j) P[i][j] -= Ph[i] * inv * Ph[j];
        }
    }
};

__global__ void __launch_bounds__(1024, 2)
remove_offset(float* samples, const float* offset, int frames) {
    for (int f = threadIdx.x; f < frames; f += blockDim.x)
        samples[blockIdx.x * frames + f] -= offset[blockIdx.x];
}

template <int N, int Threads>
__global__ void
__launch_bounds__(Threads, 1280 / Threads)
filter_trials(const float* prior, const float* rows, const float* samples, int frames, float* pose) {
    const int trial = blockIdx.x * Threads + threadIdx.x;
    Filter<N> kf;
    kf.reset(prior);
    for (int f = 0; f < frames; ++f)
        kf.observe(rows + f * N, samples[trial * frames + f], 0.02f);
    #pragma unroll
    for (int i = 0; i < N; ++i)
        pose[trial * N + i] = kf.x[i];
}

template __global__ void filter_trials<kStates, kThreads>(const float*, const float*, const float*, int, float*);

}  // namespace gait
