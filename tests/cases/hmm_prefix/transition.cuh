#pragma once

constexpr int kStates = 3;

struct transition {
    float score[kStates][kStates];
};

__device__ inline float log_add(float a, float b)
{
    return fmaxf(a, b) + __logf(1.0f + expf(-fabsf(a - b)));
}

struct log_product {
    __device__ transition operator()(const transition &a, const transition &b) const
    {
        transition r;
        for (int i = 0; i < kStates; ++i)
            for (int j = 0; j < kStates; ++j) {
                float sum = a.score[i][0] + b.score[0][j];
                for (int k = 1; k < kStates; ++k)
                    sum = log_add(sum, a.score[i][k] + b.score[k][j]);
                r.score[i][j] = sum;
            }
        return r;
    }
};
