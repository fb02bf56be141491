constexpr int STEPS = 300;
__global__ void k(float *p) {
#pragma unroll
    for (int i = 0; i < STEPS; i++) p[i] = p[i] / p[i + 1];
#pragma unroll
    for (int j = 0; j < 280; j++) p[j] = p[j] / p[j + 2];
}
