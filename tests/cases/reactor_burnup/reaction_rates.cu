//! \file Per-cell reaction rates for the depletion step
#include "xs/table.hh"

using xs::Library;

__device__ __noinline__ float atoms(xs::Geometry geo)
{
    return geo.volume * geo.density * rsqrtf(geo.temperature * (1.0f / 293.6f));
}

__global__ void tally_rates(Library::value_type const* materials,
                            int num_materials,
                            int const* material_id,
                            xs::Geometry const* geometry,
                            float const* flux,
                            float2* rates)
{
    int const cell = blockIdx.x * blockDim.x + threadIdx.x;
    xs::Table<Library> const table{materials, num_materials};
    auto const& constants = table.at(material_id[cell]);

    float removal = 0, fission = 0;
    for (int g = 0; g < Library::groups; ++g)
    {
        float sigma = constants.absorption[g];
#pragma unroll 4
        for (int to = g + 1; to < Library::groups; ++to)
        {
            sigma += constants.scatter[g][to];
        }
        float const phi = flux[cell * Library::groups + g];
        removal += sigma * phi;
        fission += constants.fission[g] * phi;
    }
    float const n = atoms(geometry[cell]);
    rates[cell] = make_float2(n * removal, n * fission);
}
