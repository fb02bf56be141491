#include <cuda/std/tuple>

struct track {
    float px, py, pz, energy;
    int charge;
};

struct event {
    unsigned run, lumi;
    double weight;
    track muon[2], jet[10];
};

__device__ inline auto header(const event &e)
{
    return cuda::std::make_tuple(e.run, e.lumi, e.weight);
}

__device__ inline auto kinematics(const track &t)
{
    float pt = hypotf(t.px, t.py);
    return cuda::std::make_tuple(pt, asinhf(t.pz / pt), atan2f(t.py, t.px), t.energy, t.charge);
}

template <class Tuple> __device__ void store(const Tuple &fields, double *column, int stride)
{
    cuda::std::apply([&](auto... f) { ((*column = f, column += stride), ...); }, fields);
}

__global__ void fill_rows(const event *events, double *table, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    const event &e = events[i];
    auto row = cuda::std::tuple_cat(header(e), kinematics(e.muon[0]), kinematics(e.muon[1]), kinematics(e.jet[0]),
                                    kinematics(e.jet[1]), kinematics(e.jet[2]), kinematics(e.jet[3]), kinematics(e.jet[4]),
                                    kinematics(e.jet[5]), kinematics(e.jet[6]), kinematics(e.jet[7]), kinematics(e.jet[8]),
                                    kinematics(e.jet[9]));
    store(row, table + i, n);
}
