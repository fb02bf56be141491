#pragma once

#include <cstdint>

namespace sgm {

template <typename T, int Rows, int Cols>
struct Plane {
	T at[Rows][Cols + 1];  // padded against bank conflicts
};

struct Match {
	uint32_t cost;
	uint16_t disparity;
	uint16_t flags;
};

template <class Cfg>
struct CensusRows {
	Plane<uint64_t, 1, Cfg::kWidth> left;
	Plane<uint64_t, 1, Cfg::kWidth + Cfg::kDisparities> right;
};

template <class Cfg>
struct CostVolume {
	using Cost = typename Cfg::Cost;
	Plane<Cost, Cfg::kWidth, Cfg::kDisparities> raw;
	Match best[Cfg::kWidth];
};

}  // namespace sgm
