#ifndef CURVES_H
#define CURVES_H

/* x is the loop current as a fraction of its range, 0 at 4 mA and 1 at 20 mA. */
#define LOOP_FRACTION(counts) (((counts) - 13107.0) * (1.0 / 52428.0))

#define CURVE_LINEAR(x, span, shape) ((span) * (x) + (shape))

#define CURVE_ORIFICE(x, span, shape) ((span) * sqrtf((float)(x)) * (shape))

#define CURVE_THERMISTOR(x, span, shape) \
    (__frcp_rn(3.354e-3f + 1e-4f * (float)(shape) * __logf((float)((span) * (x)))) - 273.15f)

#define CURVE_WEIR(x, span, shape) ((span) * __powf((float)(x), (float)(shape)))

/* Installed characteristic of a rotary valve in series with its pipe. */
#define CURVE_VALVE(x, span, shape) \
    ((span) * (1.0 - cos((shape) * (x))) / hypot(1.0, tan(0.5 * (shape) * (x))) * erfc((x) - (shape)))

#define SATURATE(v, low, high) ((v) < (low) ? (low) : (v) > (high) ? (high) : (v))

#endif
