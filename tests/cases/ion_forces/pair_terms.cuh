#pragma once

enum class Coulomb { Cutoff, ReactionField, Screened, Ewald };
enum class Dispersion { LennardJones, Buckingham, Morse, Mie };
enum class Cell { Open, Box, Sheared };

struct PairInput {
    const double4_32a *atoms;
    const int *neighbours, *neighbourCount;
    double3 *force;
    double *energy;
    double3 box;
    double shear, kappa, depth, radius, stiffness;
    int count;
};

// Each term gives its energy and the force divided by the distance.
template <Coulomb C> __device__ double2 coulombTerm(double qq, double r, double kappa)
{
    double bare = qq / r;
    if constexpr (C == Coulomb::Cutoff)
        return {bare, bare / (r * r)};
    else if constexpr (C == Coulomb::ReactionField)
        return {bare + qq * kappa * r * r, bare / (r * r) - 2 * qq * kappa};
    else if constexpr (C == Coulomb::Screened)
        return {bare * exp(-kappa * r), bare * exp(-kappa * r) * (1 + kappa * r) / (r * r)};
    else
        return {bare * erfc(kappa * r), (bare * erfc(kappa * r) + 1.1283791670955126 * qq * kappa * exp(-kappa * kappa * r * r)) / (r * r)};
}

template <Dispersion D> __device__ double2 dispersionTerm(const PairInput &in, double r)
{
    double s = in.radius / r, s6 = s * s * s * s * s * s;
    if constexpr (D == Dispersion::LennardJones) {
        return {in.depth * s6 * (s6 - 2), 12 * in.depth * s6 * (s6 - 1) / (r * r)};
    } else if constexpr (D == Dispersion::Morse) {
        double e = exp(in.stiffness * (in.radius - r));
        return {in.depth * e * (e - 2), 2 * in.depth * in.stiffness * e * (e - 1) / r};
    } else if constexpr (D == Dispersion::Buckingham) {
        double e = exp(-in.stiffness * r);
        return {in.depth * (e - s6), in.depth * (in.stiffness * r * e - 6 * s6) / (r * r)};
    } else {
        double wall = pow(s, in.stiffness);
        return {in.depth * (wall - s6), in.depth * (in.stiffness * wall - 6 * s6) / (r * r)};
    }
}

template <Coulomb C, Dispersion D, Cell Shape, bool Energy> __global__ void pairForces(PairInput in)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= in.count)
        return;
    auto a = in.atoms[i];
    double3 f = {};
    double energy = 0;
    for (int n = 0; n < in.neighbourCount[i]; ++n) {
        auto b = in.atoms[in.neighbours[n * in.count + i]];
        double dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
        if (Shape == Cell::Sheared)
            dx -= in.shear * rint(dy / in.box.y);
        if (Shape != Cell::Open) {
            dx -= in.box.x * rint(dx / in.box.x);
            dy -= in.box.y * rint(dy / in.box.y);
            dz -= in.box.z * rint(dz / in.box.z);
        }
        double r = sqrt(dx * dx + dy * dy + dz * dz);
        double2 c = coulombTerm<C>(a.w * b.w, r, in.kappa), d = dispersionTerm<D>(in, r);
        f = {f.x + (c.y + d.y) * dx, f.y + (c.y + d.y) * dy, f.z + (c.y + d.y) * dz};
        energy += c.x + d.x;
    }
    in.force[i] = f;
    if (Energy)
        in.energy[i] = 0.5 * energy;
}
