#pragma once

// One block orders one revolution of the sensor: 3072 returns.
constexpr int kSortThreads = 64;
constexpr int kReturnsPerThread = 48;

// Motion compensation is bandwidth bound.
constexpr int kDeskewPerThread = 16;
