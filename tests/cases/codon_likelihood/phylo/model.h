// Substitution model over the sense codons.
#pragma once

namespace phylo {

enum { CODONS = 61 };

struct Branch
{
    float length;
    int   child;
};

struct CodonModel
{
    float frequency[CODONS];
    float exchange[CODONS][CODONS];
    float omega;
};

class Site
{
public:
    __device__ Site(const int* column) : m_column(column), m_logLikelihood(0.0f) {}

    __device__ float logLikelihood() const { return m_logLikelihood; }

    __device__ __noinline__ void follow(const Branch branch,
                                        const CodonModel model,
                                        int parent)
    {
        const int from = m_column[parent], to = m_column[branch.child];
        const float rate = model.omega * model.exchange[from][to] * model.frequency[to];
        m_logLikelihood += __logf(from == to ? __expf(-rate * branch.length) : rate * branch.length);
    }

private:
    const int* m_column;
    float      m_logLikelihood;
};

} // namespace phylo
