#pragma once

namespace gait {
constexpr int kStates = 10;   // joint angles of one leg and their rates
constexpr int kThreads = 128;
}
