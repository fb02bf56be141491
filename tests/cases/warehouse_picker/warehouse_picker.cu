// Scores pick lists: how far does a trolley walk for each wave of orders?
#include <cstdint>

static const int AISLES = 48;
static const int BAYS = 80;
static const int STOPS = 12;

struct Spot {
    short aisle, bay;
};

struct Trolley {
    Spot at;
    float load, walked;
    float tote[6];
};

class FloorPlan {
public:
    __device__ float congestion(Spot s) const { return traffic_[s.aisle * BAYS + s.bay]; }
    __device__ float pitch() const { return pitch_; }
    __device__ bool open(int aisle) const { return !(closed_ >> aisle & 1); }

private:
    float traffic_[AISLES * BAYS];
    float pitch_;
    uint64_t closed_;
};

__device__ __noinline__ Trolley stow(Trolley t, int order, float kilos)
{
#pragma unroll
    for (int k = 0; k < 6; k++)
        if (k == order % 6) t.tote[k] += kilos;
    t.load += kilos;
    return t;
}

// Plans are stored from Monday on, three to a day.
__device__ __noinline__ FloorPlan plan_for(const FloorPlan *week, int day, int shift)
{
    return week[day % 7 * 3 + shift];
}

__device__ float leg(const FloorPlan &plan, Spot from, Spot to)
{
    int along = from.aisle == to.aisle ? abs(from.bay - to.bay) : min(from.bay + to.bay, 2 * BAYS - from.bay - to.bay);
    float metres = plan.pitch() * (along + 3 * abs(from.aisle - to.aisle));
    return plan.open(to.aisle) ? metres * (1.0f + plan.congestion(to)) : 4.0f * metres;
}

__device__ float tour(const FloorPlan &plan, const Spot *stops, const float *kilos)
{
    Trolley t = {};
    for (int s = 0; s < STOPS; s++) {
        t.walked += leg(plan, t.at, stops[s]) * (1.0f + 0.002f * t.load);
        t.at = stops[s];
        t = stow(t, s, kilos[s]);
    }
    return t.walked;
}

__global__ void score_waves(const FloorPlan *shifts, const Spot *stops, const float *kilos, float *metres, int waves)
{
    int w = blockIdx.x * blockDim.x + threadIdx.x;
    if (w >= waves) return;
    const FloorPlan &plan = shifts[blockIdx.y];
    metres[blockIdx.y * waves + w] = tour(plan, stops + w * STOPS, kilos + w * STOPS);
}

__global__ void worst_shift(const FloorPlan *shifts, const Spot *stops, const float *kilos, float *metres, int waves)
{
    int w = blockIdx.x * blockDim.x + threadIdx.x;
    if (w >= waves) return;
    auto walk = [=](int shift) {
        const auto &plan = plan_for(shifts, blockIdx.y, shift);
        return tour(plan, stops + w * STOPS, kilos + w * STOPS);
    };
    float early = walk(0), late = walk(1), night = walk(2);
    metres[blockIdx.y * waves + w] = fmaxf(early, fmaxf(late, night));
}
