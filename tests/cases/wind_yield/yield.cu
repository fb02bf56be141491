// Power of a row of turbines, upwind first, for each hour of a wind record.
#include "turbine.cuh"
using namespace farm;

struct Hour
{
    float speed;
    int   sector;
};

__global__ void HourlyYield(Span<Turbine> row, Span<Site> masts, const Hour* record, float* yield)
{
    const int  index = blockIdx.x * blockDim.x + threadIdx.x;
    const Hour hour  = record[index];

    float height = 0;
    for (auto mast : masts)
        height += mast.hubHeight;
    height /= masts.count;

    float deficit = 0, total = 0;
    for (const auto& turbine : row)
    {
        const float shear = __powf(turbine.site.hubHeight / height, 0.14f);
        const float speed = hour.speed * shear * (1 - deficit);
        total += turbine.Power(hour.sector, speed);
        deficit = 0.4f * deficit + 0.15f * (1 - sqrtf(1 - turbine.Thrust(hour.sector, speed)));
    }

    yield[index] = total;
}

__global__ void CurtailmentPoints(const Turbine* turbines, float rated, float3* points)
{
    const Turbine& turbine = turbines[blockIdx.x];
    const int      sector  = threadIdx.x;

    float3 speeds;
    speeds.x = turbine.SpeedFor(sector, 0.3f * rated);
    speeds.y = turbine.SpeedFor(sector, 0.6f * rated);
    speeds.z = turbine.SpeedFor(sector, 0.9f * rated);

    points[blockIdx.x * kSectors + sector] = speeds;
}
