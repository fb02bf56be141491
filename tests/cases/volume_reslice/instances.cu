#include "reslice.cuh"
#include "voxel_types.h"

template <class Voxel, class Real, int Taps, edge Edge> void cut_slice(const Voxel *volume, const reslice_plan &p, Real *slice)
{
    reslice<Voxel, Real, Taps, Edge><<<dim3((p.width + 127) / 128, p.height), 128>>>(volume, p, slice);
}

#define INSTANTIATE(T, TAPS, EDGE) \
    template void cut_slice<T, float, TAPS, edge::EDGE>(const T *, const reslice_plan &, float *); \
    template void cut_slice<T, double, TAPS, edge::EDGE>(const T *, const reslice_plan &, double *);
#define INSTANTIATE_EDGES(T, TAPS) INSTANTIATE(T, TAPS, clamp) INSTANTIATE(T, TAPS, wrap) INSTANTIATE(T, TAPS, mirror)
#define INSTANTIATE_FILTERS(T) INSTANTIATE_EDGES(T, 2) INSTANTIATE_EDGES(T, 3) INSTANTIATE_EDGES(T, 4)

FOR_EACH_VOXEL_TYPE(INSTANTIATE_FILTERS)
