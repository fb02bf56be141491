#include <climits>

#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>

constexpr int THREADS = 64;

struct lower {
    template <class T> __device__ bool operator()(T a, T b) const { return a < b; }
};

struct higher {
    template <class T> __device__ bool operator()(T a, T b) const { return a > b; }
};

// Places by chip time.
__global__ void __launch_bounds__(THREADS) net_places(const unsigned *start, const unsigned *finish, int *place)
{
    using op = cub::BlockRadixSort<unsigned, THREADS, 52, int>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 52;
    unsigned key[52];
    int who[52];
    for (int k = 0; k < 52; ++k) {
        key[k] = finish[base + k] - start[base + k];
        who[k] = base + k;
    }
    op(scratch).Sort(key, who);
    for (int k = 0; k < 52; ++k)
        place[who[k]] = base + k + 1;
}

// Best performance for the age first.
__global__ void __launch_bounds__(THREADS) age_graded(const float *seconds, const float *standard, int *order)
{
    using op = cub::BlockMergeSort<float, THREADS, 17, int>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 17;
    float key[17];
    int who[17];
    for (int k = 0; k < 17; ++k) {
        key[k] = standard[base + k] / seconds[base + k];
        who[k] = base + k;
    }
    op(scratch).StableSort(key, who, higher{});
    for (int k = 0; k < 17; ++k)
        order[base + k] = who[k];
}

// Minutes for each kilometre, fastest first.
__global__ void __launch_bounds__(THREADS) pace_curve(const double *seconds, double *pace)
{
    using op = cub::BlockMergeSort<double, THREADS, 18>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 18;
    double key[18];
    for (int k = 0; k < 18; ++k)
        key[k] = seconds[base + k] / (60 * 42.195);
    op(scratch).Sort(key, lower{});
    for (int k = 0; k < 18; ++k)
        pace[base + k] = key[k];
}

// Runners grouped by club.
__global__ void __launch_bounds__(THREADS) club_roster(const unsigned short *club, int *roster)
{
    using op = cub::BlockRadixSort<unsigned short, THREADS, 60, int>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 60;
    unsigned short key[60];
    int who[60];
    for (int k = 0; k < 60; ++k) {
        key[k] = club[base + k];
        who[k] = base + k;
    }
    op(scratch).Sort(key, who, 0, 12);
    for (int k = 0; k < 60; ++k)
        roster[base + k] = who[k];
}

// Chip readings in order of arrival.
__global__ void __launch_bounds__(THREADS) mat_log(long long *stamps, long long gun)
{
    using op = cub::BlockRadixSort<long long, THREADS, 56>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 56;
    long long key[56];
    for (int k = 0; k < 56; ++k)
        key[k] = stamps[base + k] - gun;
    op(scratch).Sort(key);
    for (int k = 0; k < 56; ++k)
        stamps[base + k] = key[k];
}

// Who gained most in the second half.
__global__ void __launch_bounds__(THREADS) strong_finishers(const int *half, const int *full, int *order)
{
    using op = cub::BlockMergeSort<int, THREADS, 18, int>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 18;
    int key[18];
    int who[18];
    for (int k = 0; k < 18; ++k) {
        key[k] = 2 * half[base + k] - full[base + k];
        who[k] = base + k;
    }
    op(scratch).Sort(key, who, higher{});
    for (int k = 0; k < 18; ++k)
        order[base + k] = who[k];
}

// Hottest readings along the course first.
__global__ void __launch_bounds__(THREADS) heat_stress(const float *air, const float *wet_bulb, float *index)
{
    using op = cub::BlockRadixSort<float, THREADS, 64>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 64;
    float key[64];
    for (int k = 0; k < 64; ++k)
        key[k] = 0.3f * air[base + k] + 0.7f * wet_bulb[base + k];
    op(scratch).SortDescending(key);
    for (int k = 0; k < 64; ++k)
        index[base + k] = key[k];
}

// The printed index, by the first eight letters of the surname.
__global__ void __launch_bounds__(THREADS) name_index(const unsigned long long *prefix, int *index)
{
    using op = cub::BlockMergeSort<unsigned long long, THREADS, 16, int>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 16;
    unsigned long long key[16];
    int who[16];
    for (int k = 0; k < 16; ++k) {
        key[k] = prefix[base + k];
        who[k] = base + k;
    }
    op(scratch).StableSort(key, who, lower{});
    for (int k = 0; k < 16; ++k)
        index[base + k] = who[k];
}

// Largest sums raised first.
__global__ void __launch_bounds__(THREADS) charity_table(const double *pledged, const double *rate, int *rank)
{
    using op = cub::BlockRadixSort<double, THREADS, 48, int>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 48;
    double key[48];
    int who[48];
    for (int k = 0; k < 48; ++k) {
        key[k] = pledged[base + k] * rate[base + k];
        who[k] = base + k;
    }
    op(scratch).SortDescending(key, who);
    for (int k = 0; k < 48; ++k)
        rank[who[k]] = base + k + 1;
}

// Bib numbers of bags not yet collected; the others go last.
__global__ void __launch_bounds__(THREADS) bags_waiting(const int *bib, const bool *collected, int *waiting)
{
    using op = cub::BlockMergeSort<int, THREADS, 20>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 20;
    int key[20];
    for (int k = 0; k < 20; ++k)
        key[k] = collected[base + k] ? INT_MAX : bib[base + k];
    op(scratch).Sort(key, lower{});
    for (int k = 0; k < 20; ++k)
        waiting[base + k] = key[k];
}

// Pens of 250, by predicted time.
__global__ void __launch_bounds__(THREADS) start_pens(const short *minutes, unsigned char *pen)
{
    using op = cub::BlockRadixSort<short, THREADS, 56, int>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 56;
    short key[56];
    int who[56];
    for (int k = 0; k < 56; ++k) {
        key[k] = minutes[base + k];
        who[k] = base + k;
    }
    op(scratch).Sort(key, who);
    for (int k = 0; k < 56; ++k)
        pen[who[k]] = (base + k) / 250;
}

// First-aid teams by distance from a call.
__global__ void __launch_bounds__(THREADS) nearest_medics(const float2 *team, float2 call, int *order)
{
    using op = cub::BlockMergeSort<float, THREADS, 16, int>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 16;
    float key[16];
    int who[16];
    for (int k = 0; k < 16; ++k) {
        key[k] = hypotf(team[base + k].x - call.x, team[base + k].y - call.y);
        who[k] = base + k;
    }
    op(scratch).Sort(key, who, lower{});
    for (int k = 0; k < 16; ++k)
        order[base + k] = who[k];
}

// Next year's entries, in the order drawn.
__global__ void __launch_bounds__(THREADS) ballot_draw(unsigned long long seed, int *drawn)
{
    using op = cub::BlockRadixSort<unsigned long long, THREADS, 50, int>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 50;
    unsigned long long key[50];
    int who[50];
    for (int k = 0; k < 50; ++k) {
        key[k] = ((base + k) ^ seed) * 0x9e3779b97f4a7c15;
        who[k] = base + k;
    }
    op(scratch).Sort(key, who, 24, 64);
    for (int k = 0; k < 50; ++k)
        drawn[base + k] = who[k];
}

// Highest heart rates first.
__global__ void __launch_bounds__(THREADS) peak_pulses(const unsigned short *beat_ms, unsigned *rate)
{
    using op = cub::BlockMergeSort<unsigned, THREADS, 19>;
    __shared__ op::TempStorage scratch;
    int base = (blockIdx.x * THREADS + threadIdx.x) * 19;
    unsigned key[19];
    for (int k = 0; k < 19; ++k)
        key[k] = 60000u / beat_ms[base + k];
    op(scratch).Sort(key, higher{});
    for (int k = 0; k < 19; ++k)
        rate[base + k] = key[k];
}
