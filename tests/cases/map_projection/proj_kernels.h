#ifndef PROJ_KERNELS_H
#define PROJ_KERNELS_H

#define PROJ_HALF_PI 1.5707963267948966

typedef struct {
	double a, e, n, lon0;
} proj_params;

#define PROJ_FOR_EACH_POINT(i, count)                                                   \
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (count);                    \
         i += gridDim.x * blockDim.x)

#define PROJ_DEFINE_AFFINE(name, SCALE)                                                 \
    extern "C" __global__ void name##_rescale(double2 *pts, int count)                  \
    {                                                                                   \
        PROJ_FOR_EACH_POINT(i, count) {                                                 \
            pts[i].x *= (SCALE);                                                        \
            pts[i].y *= (SCALE);                                                        \
        }                                                                               \
    }

/* Conformal inverses differ only in how they get t and the longitude from x and y. */
#define PROJ_DEFINE_INVERSE(name, STEPS, T_EXPR, LON_EXPR)                              \
    extern "C" __global__ void name##_inverse(proj_params P, double2 *pts, int count)   \
    {                                                                                   \
        PROJ_FOR_EACH_POINT(i, count) {                                                 \
            const double x = pts[i].x / P.a, y = pts[i].y / P.a;                        \
            const double t = (T_EXPR);                                                  \
            double phi = PROJ_HALF_PI - 2.0 * atan(t);                                  \
            _Pragma("unroll")                                                           \
            for (int step = 0; step < (STEPS); step++) {                                \
                const double es = P.e * sin(phi);                                       \
                const double w = pow((1.0 - es) / (1.0 + es), 0.5 * P.e);               \
                phi = PROJ_HALF_PI - 2.0 * atan(t * w);                                 \
            }                                                                           \
            pts[i] = make_double2(P.lon0 + (LON_EXPR), phi);                            \
        }                                                                               \
    }

#endif
