#ifndef FLANK_H
#define FLANK_H

struct Vec {
    float x, y, z;
};

struct Cutter {
    float radius, blade_angle, radial, root_angle, ratio, crowning, coating;
};

__device__ __forceinline__ Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ __forceinline__ Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ __forceinline__ Vec operator*(float s, Vec a) { return {s * a.x, s * a.y, s * a.z}; }
__device__ __forceinline__ float length(Vec a) { return sqrtf(a.x * a.x + a.y * a.y + a.z * a.z); }
__device__ __forceinline__ float clamp01(float x) { return fminf(fmaxf(x, 0.0f), 1.0f); }

__device__ __forceinline__ Vec cross(Vec a, Vec b)
{
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static __device__ Vec blade_point(const Cutter &c, float u, float v)
{
    float r = c.radius - u * c.blade_angle + c.crowning * u * u;
    float sine = v / r;
    return {c.radial + r * sqrtf(1.0f - sine * sine), v, -u};
}

/* Cutter frame -> cradle -> work piece. */
static __device__ Vec flank_point(const Cutter &c, float u, float v, float roll)
{
    Vec p = blade_point(c, u, v);
    float s, k;
    float half = 0.5f * roll + v / c.radial; /* tangent of half the cradle angle */
    s = 2.0f * half / (1.0f + half * half);
    k = (1.0f - half * half) / (1.0f + half * half);
    p = {k * p.x - s * p.y, s * p.x + k * p.y, p.z};
    p = {p.x + c.root_angle * p.z, p.y, p.z - c.root_angle * p.x};
    p = (1.0f + c.crowning / length(p)) * p;
    float work = roll * c.ratio + u / c.radius;
    s = __sinf(work);
    k = __cosf(work);
    return {p.x, k * p.y - s * p.z, s * p.y + k * p.z};
}

static __device__ Vec flank_normal(const Cutter &c, float u, float v, float roll)
{
    const float h = 1e-3f;
    Vec along = flank_point(c, u + h, v, roll) - flank_point(c, u - h, v, roll);
    Vec across = flank_point(c, u, v + h, roll) - flank_point(c, u, v - h, roll);
    Vec n = cross(along, across);
    return (1.0f / length(n)) * n;
}

/* The flank, moved out by the thickness of the marking compound. */
static __device__ Vec offset_point(const Cutter &c, float u, float v, float roll)
{
    return flank_point(c, u, v, roll) + c.coating * flank_normal(c, u, v, roll);
}

#endif
