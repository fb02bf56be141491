#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

constexpr int THREADS = 64;

// Degrees Plato, in order, for quantiles.
__global__ void ranked_extract(const double *log, double *out)
{
    using block = cub::BlockRadixSort<double, THREADS, 48>;
    __shared__ block::TempStorage temp;
    int first = (blockIdx.x * THREADS + threadIdx.x) * 48;
    double v[48];
#pragma unroll
    for (int k = 0; k < 48; ++k) {
        double x = log[first + k];
        v[k] = 259 - 259 / x;
    }
    block(temp).Sort(v);
    for (int k = 0; k < 48; ++k)
        out[first + k] = v[k];
}

// Hydrogen ion concentrations, strongest first.
__global__ void ranked_acidity(const float *log, float *out)
{
    using block = cub::BlockRadixSort<float, THREADS, 64>;
    __shared__ block::TempStorage temp;
    int first = (blockIdx.x * THREADS + threadIdx.x) * 64;
    float v[64];
#pragma unroll
    for (int k = 0; k < 64; ++k) {
        float x = log[first + k];
        v[k] = exp10f(-x);
    }
    block(temp).SortDescending(v);
    for (int k = 0; k < 64; ++k)
        out[first + k] = v[k];
}

// Departures from the set point, smallest first.
__global__ void ranked_drift(const float *log, float *out)
{
    using block = cub::BlockMergeSort<float, THREADS, 33>;
    __shared__ block::TempStorage temp;
    int first = (blockIdx.x * THREADS + threadIdx.x) * 33;
    float v[33];
#pragma unroll
    for (int k = 0; k < 33; ++k) {
        float x = log[first + k];
        v[k] = x - 12.0f;
    }
    block(temp).Sort(v, [](float a, float b) { return fabsf(a) < fabsf(b); });
    for (int k = 0; k < 33; ++k)
        out[first + k] = v[k];
}

// Yeast counts, fullest first.
__global__ void ranked_cells(const long long *log, long long *out)
{
    using block = cub::BlockMergeSort<long long, THREADS, 27>;
    __shared__ block::TempStorage temp;
    int first = (blockIdx.x * THREADS + threadIdx.x) * 27;
    long long v[27];
#pragma unroll
    for (int k = 0; k < 27; ++k) {
        long long x = log[first + k];
        v[k] = x * 10000 / 25;
    }
    block(temp).Sort(v, [](long long a, long long b) { return a > b; });
    for (int k = 0; k < 27; ++k)
        out[first + k] = v[k];
}

// Pasteurisation units so far.
__global__ void heat_dose(const double *log, double *out)
{
    using block = cub::BlockScan<double, THREADS>;
    __shared__ block::TempStorage temp;
    int first = (blockIdx.x * THREADS + threadIdx.x) * 64;
    double v[64];
#pragma unroll
    for (int k = 0; k < 64; ++k) {
        double x = log[first + k];
        v[k] = pow(1.393, x - 60) / 60;
    }
    block(temp).InclusiveSum(v, v);
    for (int k = 0; k < 64; ++k)
        out[first + k] = v[k];
}

// Diacetyl taken up before each reading.
__global__ void rest_progress(const double *log, double *out)
{
    using block = cub::BlockScan<double, THREADS>;
    __shared__ block::TempStorage temp;
    int first = (blockIdx.x * THREADS + threadIdx.x) * 64;
    double v[64];
#pragma unroll
    for (int k = 0; k < 64; ++k) {
        double x = log[first + k];
        v[k] = exp(18.2 - 6100 / (x + 273.15));
    }
    block(temp).ExclusiveSum(v, v);
    for (int k = 0; k < 64; ++k)
        out[first + k] = v[k];
}

// Bitterness from hops added at each minute of the boil.
__global__ void bitterness(const double *log, double *out)
{
    using block = cub::BlockReduce<double, THREADS>;
    __shared__ block::TempStorage temp;
    int first = (blockIdx.x * THREADS + threadIdx.x) * 64;
    double v[64];
#pragma unroll
    for (int k = 0; k < 64; ++k) {
        double x = log[first + k];
        v[k] = x * -expm1(-0.04 * (first + k) / 60) / 4.15;
    }
    auto all = block(temp).Sum(v);
    if (threadIdx.x == 0)
        out[blockIdx.x] = all;
}

// The darkest sample of a batch.
__global__ void deepest_colour(const float *log, float *out)
{
    using block = cub::BlockReduce<float, THREADS>;
    __shared__ block::TempStorage temp;
    int first = (blockIdx.x * THREADS + threadIdx.x) * 64;
    float v[64];
#pragma unroll
    for (int k = 0; k < 64; ++k) {
        float x = log[first + k];
        v[k] = 1.4922f * powf(x, 0.6859f);
    }
    auto all = block(temp).Reduce(v, [](float a, float b) { return fmaxf(a, b); });
    if (threadIdx.x == 0)
        out[blockIdx.x] = all;
}

// Fill volumes in millilitres, in order.
__global__ void ranked_fills(const unsigned *log, unsigned *out)
{
    using block = cub::BlockRadixSort<unsigned, THREADS, 80>;
    __shared__ block::TempStorage temp;
    int first = (blockIdx.x * THREADS + threadIdx.x) * 80;
    unsigned v[80];
#pragma unroll
    for (int k = 0; k < 80; ++k) {
        unsigned x = log[first + k];
        v[k] = (x + 500) / 1000;
    }
    block(temp).Sort(v, 0, 24);
    for (int k = 0; k < 80; ++k)
        out[first + k] = v[k];
}

// Dissolved gas, lowest first.
__global__ void ranked_carbonation(const double *log, double *out)
{
    using block = cub::BlockMergeSort<double, THREADS, 21>;
    __shared__ block::TempStorage temp;
    int first = (blockIdx.x * THREADS + threadIdx.x) * 21;
    double v[21];
#pragma unroll
    for (int k = 0; k < 21; ++k) {
        double x = log[first + k];
        v[k] = (x + 1.013) * 1.45 / (1 + 0.004 * x);
    }
    block(temp).Sort(v, [](double a, double b) { return a < b; });
    for (int k = 0; k < 21; ++k)
        out[first + k] = v[k];
}

// Mean log haze.
__global__ void log_haze(const double *log, double *out)
{
    using block = cub::BlockReduce<double, THREADS>;
    __shared__ block::TempStorage temp;
    int first = (blockIdx.x * THREADS + threadIdx.x) * 64;
    double v[64];
#pragma unroll
    for (int k = 0; k < 64; ++k) {
        double x = log[first + k];
        v[k] = log1p(x) / (64 * THREADS);
    }
    auto all = block(temp).Sum(v);
    if (threadIdx.x == 0)
        out[blockIdx.x] = all;
}

// Bubble intervals, longest first.
__global__ void ranked_pauses(const short *log, short *out)
{
    using block = cub::BlockRadixSort<short, THREADS, 80>;
    __shared__ block::TempStorage temp;
    int first = (blockIdx.x * THREADS + threadIdx.x) * 80;
    short v[80];
#pragma unroll
    for (int k = 0; k < 80; ++k) {
        short x = log[first + k];
        v[k] = x < 0 ? 0 : x;
    }
    block(temp).SortDescending(v);
    for (int k = 0; k < 80; ++k)
        out[first + k] = v[k];
}
