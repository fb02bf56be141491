#include "glcm.cuh"

using namespace radiomics;
using Coarse = Cooccurrence<32>;
using Fine = Cooccurrence<128>;

template <class Matrix>
__global__ void energy(const unsigned char* tiles, float* out) {
  __shared__ unsigned char tile[64 * 64];
  for (int k = threadIdx.x; k < 64 * 64; k += blockDim.x) tile[k] = tiles[blockIdx.x * 4096 + k];
  Matrix glcm;
  for (int k = threadIdx.x; k < 63 * 64; k += blockDim.x) glcm.add(tile[k], tile[k + 64]);
  const float e = block_sum(glcm.energy());
  if (threadIdx.x == 0) out[blockIdx.x] = e;
}

__global__ void distinct_values(const unsigned short* voxels, int* out, int n) {
  __shared__ unsigned char seen[40960];
  for (int k = threadIdx.x; k < 40960; k += blockDim.x) seen[k] = 0;
  __syncthreads();
  for (int k = threadIdx.x; k < n; k += blockDim.x) seen[voxels[k] % 40960] = 1;
  __syncthreads();
  for (int k = threadIdx.x; k < 40960; k += blockDim.x) atomicAdd(out, seen[k]);
}

void texture_features(const unsigned char* tiles, float* coarse, float* fine, int count) {
  energy<Coarse><<<count, 256>>>(tiles, coarse);
  energy<Fine><<<count, 256>>>(tiles, fine);
}
