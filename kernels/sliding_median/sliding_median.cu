// The median of a sliding window, by counting each sample's rank.
#ifndef WINDOW
#define WINDOW 127
#endif

__global__ void median(const float *__restrict__ signal, float *__restrict__ filtered)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float result = 0.0f;
    for (int a = 0; a < WINDOW; ++a) {
        float candidate = signal[i + a];
        int rank = 0;
        for (int b = 0; b < WINDOW; ++b)
            rank += signal[i + b] < candidate;
        result = rank == WINDOW / 2 ? candidate : result;
    }
    filtered[i] = result;
}
