#include "roster.h"

namespace ward {

__device__ inline unsigned next(unsigned& s) { return s = s * 1664525u + 1013904223u; }

__device__ float fatigue(const Roster& r, int nurse) {
  float cost = 0.f;
  for (int d = 1; d < kDays; ++d)
    cost += r.shift[nurse][d - 1] == 3 && r.shift[nurse][d] == 1;
  return cost;
}

struct CoverRule {
  int wanted;
  __device__ __noinline__ float operator()(Draft plan, int day) const {
    int present = 0;
    for (int n = 0; n < kNurses; ++n) present += plan.shift[n][day] != 0;
    return fmaxf(0.f, float(wanted - present));
  }
};

__global__ void mutate(Roster* pool, unsigned seed) {
  Roster& r = pool[blockIdx.x];
  seed += blockIdx.x * kNurses + threadIdx.x;
#pragma unroll
  for (int k = 0; k < 4; ++k) r.shift[threadIdx.x][next(seed) % kDays] = next(seed) >> 30;
}

__global__ void score(Roster* pool, CoverRule cover, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float cost = 0.f;
  for (int nurse = 0; nurse < kNurses; ++nurse) cost += fatigue(pool[i], nurse);
#pragma unroll 1
  for (int day = 0; day < kDays; ++day)
    cost += cover(pool[i], day);
  pool[i].penalty = cost;
  ++pool[i].serial;
}

}  // namespace ward
