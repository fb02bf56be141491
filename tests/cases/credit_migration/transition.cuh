#pragma once

namespace credit {

constexpr int grades = 8; // the last is default

struct transition {
    float p[grades][grades];
};

struct followed_by {
    __device__ transition operator()(const transition &a, const transition &b) const
    {
        transition c;
        for (int from = 0; from < grades; ++from)
            for (int to = 0; to < grades; ++to) {
                float sum = 0.0f;
                for (int via = 0; via < grades; ++via)
                    sum += a.p[from][via] * b.p[via][to];
                c.p[from][to] = sum;
            }
        return c;
    }
};

}
