// One day of a rainfall-runoff model, for an ensemble of parameter sets.
#include "soil.cuh"
#include "channel.cuh"

struct Member {
    double moisture, conductivity, exponent, roughness;
    double runoff[LAGS];
};

__global__ void basin_day(Member *members, const double *ordinates, const float *length, double rain, double *outlet)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    Member &m = members[id];
    double moisture = fmin(m.moisture + rain, 1.0);

    #pragma unroll
    for (int lag = LAGS - 1; lag > 0; lag--)
        m.runoff[lag] = m.runoff[lag - 1];
    m.runoff[0] = drain(moisture, m.conductivity, m.exponent);
    m.moisture = moisture;

    double inflow = convolve(m.runoff, ordinates);
    outlet[id] = route(inflow, length, m.roughness);
}
