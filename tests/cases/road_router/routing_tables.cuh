#pragma once

namespace routing {

constexpr int kZones = 2500;
constexpr int kRoadClasses = 8;
constexpr float kUnreached = 1.0e30f;

struct Label {
    float minutes = kUnreached;
    int via = -1;
};

struct Turn {
    float penalty = 0.25f;
    bool allowed = true;
};

__constant__ float freeFlowKph[kRoadClasses] = {120.f, 100.f, 80.f, 60.f, 50.f, 30.f, 20.f, 7.f};

__device__ Turn turnRules[kRoadClasses][kRoadClasses] = {};

// Best known trip between each pair of traffic zones.
__device__ Label skim[kZones][kZones] = {};

// Trips assigned so far, per quarter of an hour.
__device__ float demand[4][kZones][kZones];

} // namespace routing
