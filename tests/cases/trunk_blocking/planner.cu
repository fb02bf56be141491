// Traffic that each route of a telephone network loses, for every size of trunk on offer.
#include "queueing/erlang.cuh"

template <typename Real, int Circuits>
__global__ void lost_traffic(const Real *hourly, Real *lost)
{
    const int route = blockIdx.x * blockDim.x + threadIdx.x;
    const Real load = queueing::busiest<24>(hourly + 24 * route);
    const Real share = queueing::LossSystem<Real, Circuits>::blocking(load);

    lost[route] = load * share;
}

#define TRUNK(Real, Circuits) \
    template __global__ void lost_traffic<Real, Circuits>(const Real *, Real *)

TRUNK(float, 2);    // basic rate
TRUNK(float, 8);    // small exchange
TRUNK(float, 12);   // carrier group
TRUNK(float, 23);   // primary rate
TRUNK(float, 24);   // T1
TRUNK(float, 30);   // E1
TRUNK(float, 2016); // OC-3
TRUNK(double, 2);   // emergency lines
TRUNK(double, 4);   // satellite backup
TRUNK(double, 7);   // one radio carrier
TRUNK(double, 14);  // two radio carriers
