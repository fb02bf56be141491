#pragma once
#include "columns.cuh"

#define FIELD(name, T) struct name { using type = T; }

namespace trk {

FIELD(x, float); FIELD(y, float); FIELD(z, float);
FIELD(px, float); FIELD(py, float); FIELD(pz, float);
FIELD(charge, signed char); FIELD(mass, float); FIELD(flight_time, double);
FIELD(chi2, float); FIELD(freedom, short); FIELD(hits, short); FIELD(holes, short);
FIELD(vertex, int); FIELD(impact, float); FIELD(cluster, int); FIELD(deposit, float);
FIELD(event, long long); FIELD(seed, int); FIELD(quality, unsigned char);

#define PROPAGATOR_FIELDS x, y, z, px, py, pz, charge, mass, flight_time
#define FITTER_FIELDS px, py, pz, chi2, freedom, hits, holes, seed
#define MATCHER_FIELDS x, y, z, vertex, impact, cluster, deposit, event, quality

using tracks = soa::table_of<PROPAGATOR_FIELDS, FITTER_FIELDS, MATCHER_FIELDS>;

}
