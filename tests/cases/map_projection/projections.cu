/* Batch coordinate transforms for the tile server. */
#include "proj_kernels.h"

#define ITER_DISPLAY 2
#define ITER_CHART   4
#define ITER_SURVEY  120

PROJ_DEFINE_AFFINE(us_foot, 1200.0 / 3937.0)
PROJ_DEFINE_AFFINE(degree, PROJ_HALF_PI / 90.0)

PROJ_DEFINE_INVERSE(merc, ITER_DISPLAY, exp(-y), x)

PROJ_DEFINE_INVERSE(lcc, ITER_SURVEY, pow(hypot(x, y), 1.0 / P.n), atan2(x, -y) / P.n)

PROJ_DEFINE_INVERSE(stere, ITER_CHART, 0.5 * hypot(x, y), atan2(x, -y))

extern "C" __global__ void ring_area(const double2 *corners, double *area, int count)
{
    PROJ_FOR_EACH_POINT(i, count) {
        const double2 *c = corners + 16 * i;
        double twice = 0.0;
#pragma unroll
        for (int k = 0; k < 16; k++)
            twice += c[k].x * c[(k + 1) & 15].y - c[k].y * c[(k + 1) & 15].x;
        area[i] = 0.5 * twice;
    }
}
