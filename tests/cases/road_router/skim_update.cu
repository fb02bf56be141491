// All-pairs travel times between traffic zones.
#include "routing_tables.cuh"

using namespace routing;

struct Link {
    int from, to, roadClass, nextClass;
    float km;
};

__global__ void seedLinks(const Link* links, int count)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const Link link = links[i];
    const Turn turn = turnRules[link.roadClass][link.nextClass];
    if (!turn.allowed) return;

    float load = 0.f;
#pragma unroll
    for (int quarter = 0; quarter < 4; ++quarter)
        load += demand[quarter][link.from][link.to];
    const float minutes = 60.f * link.km / freeFlowKph[link.roadClass];
    skim[link.from][link.to] = {minutes * (1.f + 1e-4f * load) + turn.penalty, link.to};
}

__global__ void relaxThrough(int hub)
{
    const int from = blockIdx.y, to = blockIdx.x * blockDim.x + threadIdx.x;
    if (to >= kZones) return;
    const float minutes = skim[from][hub].minutes + skim[hub][to].minutes;
    if (minutes < skim[from][to].minutes)
        skim[from][to] = {minutes, skim[from][hub].via};
}
