#pragma once

namespace mapping
{
constexpr int GRID_X = 128;
constexpr int GRID_Y = 128;
constexpr int GRID_Z = 128;
constexpr float RESOLUTION = 0.2f;

struct Voxel
{
    signed char logOdds = -4;   // unknown space counts as probably free
};

struct Pose
{
    float rotation[3][3];
    float origin[3];
};
}
