// Discrete-event model of a parcel hub: one thread per what-if scenario.
#include <cstdint>

namespace hub {

constexpr int kChutes = 640;
constexpr int kDocks = 12;

struct Chute {
  float free_at = -1.0f;
  int queued = 0;
  std::uint16_t last_route = 0xffff;
  bool open = true;
};

struct Parcel { float time; std::uint16_t route, dock; };

struct Totals {
  float wait = 0.f;
  int jams = 0;
  int per_dock[kDocks] = {};
};

class Floor {
 public:
  __device__ void close(int c) { chutes_[c].open = false; }

  __device__ void route(const Parcel& p, float service, Totals& t) {
    int c = p.route % kChutes;
    for (int tries = 0; tries < 4 && !chutes_[c].open; ++tries) c = (c + 1) % kChutes;
    Chute& ch = chutes_[c];
    const float start = fmaxf(p.time, ch.free_at) + (ch.last_route == p.route ? 0.f : 0.5f);
    ch.queued = start > p.time + 1.f ? ch.queued + 1 : 0;
    ch.free_at = start + service;
    ch.last_route = p.route;
    t.wait += start - p.time;
    t.jams += ch.queued > 20;
    t.per_dock[p.dock % kDocks]++;
  }

 private:
  Chute chutes_[kChutes];
};

}  // namespace hub

__global__ void shift_times(hub::Parcel* p, int n, float dt) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) p[i].time += dt;
}

// `floors` is scratch: one prepared floor per scenario, not read again afterwards.
__global__ void run_shift(hub::Floor* floors, const hub::Parcel* parcels, int n, const int* closed,
                          float service, hub::Totals* out) {
  const int s = blockIdx.x * blockDim.x + threadIdx.x;
  hub::Totals totals;
  auto replay = [&](hub::Floor trial) {
    trial.close(closed[s]);
    for (int i = 0; i < n; ++i) trial.route(parcels[i], service, totals);
  };
  replay(floors[s]);
  out[s] = totals;
}
