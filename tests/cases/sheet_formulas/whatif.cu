// What-if analysis: evaluates the chosen cells of a workbook for many sets of inputs.
#define INPUTS 24

#include "formulas.inc"

__global__ void what_if(const double *base, const float *shocks, const int *cells, int cell_count, double *table)
{
    const int scenario = blockIdx.x * blockDim.x + threadIdx.x;

    double in[INPUTS];
#pragma unroll
    for (int i = 0; i < INPUTS; ++i)
        in[i] = base[i] * (1.0 + shocks[scenario * INPUTS + i]);

    for (int c = 0; c < cell_count; ++c) {
        const double value = evaluate_cell(cells[c], in);

        table[scenario * cell_count + c] = value;
    }
}
