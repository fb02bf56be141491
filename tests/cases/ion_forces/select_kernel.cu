#include "pair_terms.cuh"

using PairKernel = void (*)(PairInput);

struct ForceField {
    Coulomb coulomb;
    Dispersion dispersion;
    Cell cell;
};

template <Coulomb C, Dispersion D> static PairKernel byCell(Cell cell, bool energy)
{
    switch (cell) {
    case Cell::Open: return energy ? pairForces<C, D, Cell::Open, true> : pairForces<C, D, Cell::Open, false>;
    case Cell::Box: return energy ? pairForces<C, D, Cell::Box, true> : pairForces<C, D, Cell::Box, false>;
    case Cell::Sheared: return energy ? pairForces<C, D, Cell::Sheared, true> : pairForces<C, D, Cell::Sheared, false>;
    }
    return nullptr;
}

template <Coulomb C> static PairKernel byDispersion(const ForceField &ff, bool energy)
{
    switch (ff.dispersion) {
    case Dispersion::LennardJones: return byCell<C, Dispersion::LennardJones>(ff.cell, energy);
    case Dispersion::Buckingham: return byCell<C, Dispersion::Buckingham>(ff.cell, energy);
    case Dispersion::Morse: return byCell<C, Dispersion::Morse>(ff.cell, energy);
    case Dispersion::Mie: return byCell<C, Dispersion::Mie>(ff.cell, energy);
    }
    return nullptr;
}

static PairKernel byCoulomb(const ForceField &ff, bool energy)
{
    switch (ff.coulomb) {
    case Coulomb::Cutoff: return byDispersion<Coulomb::Cutoff>(ff, energy);
    case Coulomb::ReactionField: return byDispersion<Coulomb::ReactionField>(ff, energy);
    case Coulomb::Screened: return byDispersion<Coulomb::Screened>(ff, energy);
    case Coulomb::Ewald: return byDispersion<Coulomb::Ewald>(ff, energy);
    }
    return nullptr;
}

void computeForces(const ForceField &ff, const PairInput &in, cudaStream_t stream)
{
    PairKernel kernel = byCoulomb(ff, in.energy != nullptr);
    kernel<<<(in.count + 127) / 128, 128, 0, stream>>>(in);
}
