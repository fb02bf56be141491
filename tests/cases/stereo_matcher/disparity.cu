// Census matching with a three-pixel support, one image row segment per block.
#include "sgm/scratch.h"

namespace sgm {

struct Preview {
	using Cost = uint8_t;
	static constexpr int kWidth = 128, kDisparities = 64;
};

struct Survey {
	using Cost = uint16_t;
	static constexpr int kWidth = 128, kDisparities = 192;
};

__global__ void depthHistogram(const Match* matches, int count, unsigned* histogram) {
	__shared__ unsigned bins[10240];
	for (int b = threadIdx.x; b < 10240; b += blockDim.x) bins[b] = 0;
	__syncthreads();
	for (int i = threadIdx.x; i < count; i += blockDim.x) atomicAdd(&bins[matches[i].disparity], 1u);
	__syncthreads();
	for (int b = threadIdx.x; b < 10240; b += blockDim.x) histogram[b] = bins[b];
}

template <class Cfg>
__global__ void matchRow(const uint64_t* left, const uint64_t* right, Match* matches) {
	__shared__ CensusRows<Cfg> census;
	__shared__ CostVolume<Cfg> volume;

	const int x = threadIdx.x, origin = blockIdx.x * Cfg::kWidth;
	census.left.at[0][x] = left[origin + x];
	for (int i = x; i < Cfg::kWidth + Cfg::kDisparities; i += Cfg::kWidth)
		census.right.at[0][i] = right[origin + i];
	__syncthreads();

#pragma unroll 8
	for (int d = 0; d < Cfg::kDisparities; d++)
		volume.raw.at[x][d] = __popcll(census.left.at[0][x] ^ census.right.at[0][x + d]);
	__syncthreads();

	const int before = max(x - 1, 0), after = min(x + 1, Cfg::kWidth - 1);
	Match best{~0u, 0, 0};
	for (int d = 0; d < Cfg::kDisparities; d++) {
		const uint32_t cost = volume.raw.at[before][d] + volume.raw.at[x][d] + volume.raw.at[after][d];
		if (cost < best.cost) best = {cost, uint16_t(d), 0};
	}
	volume.best[x] = best;
	__syncthreads();

	best.flags = abs(volume.best[before].disparity - best.disparity) > 1;
	matches[origin + x] = best;
}

void match(bool survey, int segments, const uint64_t* left, const uint64_t* right, Match* matches) {
	if (survey)
		matchRow<Survey><<<segments, Survey::kWidth>>>(left, right, matches);
	else
		matchRow<Preview><<<segments, Preview::kWidth>>>(left, right, matches);
}

}  // namespace sgm
