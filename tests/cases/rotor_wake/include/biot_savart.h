#ifndef BIOT_SAVART_H
#define BIOT_SAVART_H

#define NSEG 20		/* vortex segments along a blade */

/* Velocity that the bound vortex of one blade induces at p. */
static __device__ __forceinline__ float3 blade_velocity(const float4 *node, float3 p, float core)
{
	float3 v = make_float3(0.f, 0.f, 0.f);
#pragma unroll
	for (int s = 0; s < NSEG; s++) {
		float4 a = node[s], b = node[s + 1];
		float ax = p.x - a.x, ay = p.y - a.y, az = p.z - a.z;
		float bx = p.x - b.x, by = p.y - b.y, bz = p.z - b.z;
		float la = sqrtf(ax * ax + ay * ay + az * az), lb = sqrtf(bx * bx + by * by + bz * bz);
		float k = a.w * (la + lb) / (la * lb * (la * lb + ax * bx + ay * by + az * bz) + core);
		v.x += k * (ay * bz - az * by);
		v.y += k * (az * bx - ax * bz);
		v.z += k * (ax * by - ay * bx);
	}
	return v;
}

#endif
