#pragma once

namespace tuning {

constexpr int kThreads = 256;

#if __CUDA_ARCH__ >= 900
constexpr int kReplicas = 8;  // one private tally per warp
#elif __CUDA_ARCH__ >= 800
constexpr int kReplicas = 2;
#else
constexpr int kReplicas = 1;
#endif

}  // namespace tuning
