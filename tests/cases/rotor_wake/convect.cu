/* Free-wake step: moves each wake marker through the flow of the rotor. */
#include <biot_savart.h>

#define NSUB  16	/* substeps per degree of azimuth */
#define NSHEAR 16	/* terms of the wind profile */

__global__ void convect_markers(float3 *marker, const float4 *blade, const float *shear,
				int nblades, float core, float dt)
{
	int m = blockIdx.x * blockDim.x + threadIdx.x;
	float3 p = marker[m];

	float wind = 0.f;
#pragma unroll
	for (int i = 0; i < NSHEAR; i++)
		wind = wind * p.z + shear[i];

	for (int b = 0; b < nblades; b++) {
		const float4 *nodes = blade + b * NSUB * (NSEG + 1);

#pragma unroll
		for (int sub = 0; sub < NSUB; sub++) {
			float3 v = blade_velocity(nodes + sub * (NSEG + 1), p, core);
			p.x += dt * (v.x + wind);
			p.y += dt * v.y;
			p.z += dt * v.z;
		}
	}

	marker[m] = p;
}
