// Sizes the journal that each conveyor lane needs for its scanner events.
#include "typelist.hpp"

namespace conveyor {

template <int Id> struct Event {
  static constexpr int bytes = 8 + 4 * (Id % 5);
};

// Stations are numbered along the belt, and the return belt reuses the first codes.
template <class Seq> struct Emitted;
template <int... Station> struct Emitted<std::integer_sequence<int, Station...>> {
  using type = meta::list<Event<(Station * 7) % 173>...>;
};

constexpr int kStations = 190;
using Schema = meta::unique<Emitted<std::make_integer_sequence<int, kStations>>::type>::type;

constexpr int kShifts = 3;
constexpr int kHours = 8;

__device__ int pallets_per_day(const int* hourly) {
  int total = 0;
#pragma unroll
  for (int s = 0; s < kShifts; ++s)
#pragma unroll
    for (int h = 0; h < kHours; ++h) total += hourly[s * kHours + h];
  return total;
}

__global__ void size_journals(const int* counts, long long* bytes) {
  const int lane = blockIdx.x * blockDim.x + threadIdx.x;
  const long long pallets = pallets_per_day(counts + lane * kShifts * kHours);
  bytes[lane] = pallets * meta::weight<Schema>::value + Schema::size;
}

}  // namespace conveyor
