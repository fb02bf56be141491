#include "tuning.h"

struct Track { float energy, length; int cell; };

template <class T, int Bins, int Copies>
class BlockTally {
 public:
  __device__ void clear() {
    for (auto& copy : bins_)
      for (int b = threadIdx.x; b < Bins; b += blockDim.x) copy[b] = T(0);
  }
  __device__ void add(int bin, T w) { atomicAdd(&bins_[threadIdx.x / 32 % Copies][bin], w); }
  __device__ void flush(T* out) const {
    for (int b = threadIdx.x; b < Bins; b += blockDim.x) {
      T s = 0;
      for (const auto& copy : bins_) s += copy[b];
      atomicAdd(out + b, s);
    }
  }

 private:
  T bins_[Copies][Bins];
};

__device__ int group_of(const float* edges, float e) {
  int lo = 0, hi = GROUPS;
  while (hi - lo > 1) {
    const int mid = (lo + hi) / 2;
    (e < edges[mid] ? hi : lo) = mid;
  }
  return lo;
}

__global__ void cell_visits(const Track* tracks, int n, unsigned* out) {
  __shared__ BlockTally<unsigned, 8192, 1> visits;
  visits.clear();
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    visits.add(tracks[i].cell & 8191, 1u);
  __syncthreads();
  visits.flush(out);
}

__global__ void __launch_bounds__(tuning::kThreads)
flux_spectrum(const Track* tracks, int n, const float* group_edges, double* out) {
  __shared__ float edges[GROUPS + 1];
  for (int g = threadIdx.x; g <= GROUPS; g += blockDim.x) edges[g] = group_edges[g];

  __shared__ BlockTally<double, GROUPS, tuning::kReplicas> flux;
  flux.clear();
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    flux.add(group_of(edges, tracks[i].energy), tracks[i].length);
  __syncthreads();
  flux.flush(out);

  // Second pass: energy-weighted track length, for the heating estimate.
  constexpr int kCells = 8192;
  const int stride = gridDim.x * blockDim.x;
  const int first = blockIdx.x * blockDim.x + threadIdx.x;
  double* const heat_out = out + GROUPS;

  __shared__ BlockTally<double, kCells, 1> heat;
  heat.clear();
  __syncthreads();
  for (int i = first; i < n; i += stride)
    heat.add(tracks[i].cell % kCells, double(tracks[i].length) * tracks[i].energy);
  __syncthreads();
  heat.flush(heat_out);
}

void score(const Track* tracks, int n, const float* edges, double* flux, unsigned* visits) {
  cell_visits<<<264, tuning::kThreads>>>(tracks, n, visits);
  flux_spectrum<<<264, tuning::kThreads>>>(tracks, n, edges, flux);
}
