// Scores each column of a codon alignment on a small tree with known ancestors.
#include "phylo/model.h"

using namespace phylo;

static const int NODES = 4;

__global__ void normaliseFrequencies(CodonModel* models)
{
    CodonModel& model = models[threadIdx.x];
    float total = 0.0f;
    #pragma unroll
    for (int c = 0; c < CODONS; ++c)
        total += model.frequency[c];
    #pragma unroll
    for (int c = 0; c < CODONS; ++c)
        model.frequency[c] *= __frcp_rn(total);
}

__global__ void scoreSites(const CodonModel* models, const int* alignment, const float* lengths, float* scores)
{
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    Site site(alignment + column * NODES);

    site.follow(Branch{lengths[0], 1}, models[0], 0);
    site.follow(Branch{lengths[1], 2}, models[1], 1);
    site.follow(Branch{lengths[2], 3}, models[0], 1);

    scores[column] = site.logLikelihood();
}
