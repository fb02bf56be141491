#include "traffic/traffic.cuh"

namespace traffic {

__global__ void follow_leader(lane cars, driver d, float dt, float *next_speed)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= cars.count)
        return;
    int ahead = (i + 1) % cars.count;
    float gap = fmodf(cars.position[ahead] - cars.position[i] + cars.length, cars.length);
    float push = acceleration(d, cars.speed[i], cars.speed[i] - cars.speed[ahead], gap);
    next_speed[i] = fmaxf(0.0f, cars.speed[i] + dt * push);
}

__global__ void roll_forward(lane cars, float dt, const float *next_speed)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= cars.count)
        return;
    cars.position[i] = fmodf(cars.position[i] + 0.5f * dt * (cars.speed[i] + next_speed[i]), cars.length);
    cars.speed[i] = next_speed[i];
}

}
