#pragma once

constexpr int kConstituents = 42;

struct constituent {
    double amplitude, speed, phase, nodal_depth, nodal_phase;
};

struct station {
    double mean_level;
    constituent terms[kConstituents];
};

struct water_level {
    const station *site;

    __device__ double operator()(double hour) const
    {
        const double node = hour * 3.8509e-5;
        double h = site->mean_level;
#pragma unroll
        for (int k = 0; k < kConstituents; ++k) {
            const constituent &c = site->terms[k];
            double f = 1.0 + c.nodal_depth * cos(node + c.nodal_phase);
            h += f * c.amplitude * cos(c.speed * hour - c.phase);
        }
        return h;
    }
};
