// Modal synthesis of a struck circular membrane. One thread renders one sample.
namespace audio { namespace drum {

enum { kRings = 20, kSpokes = 24, kTaps = 64 };

struct Mode { float zero, omega, decay, gain; };
struct Mic  { float radius, level; };

struct Head {
	Mode  modes[kRings * kSpokes];
	float tension;
};

static __device__ float soften(const float* history, const float* fir)
{
	float acc = 0.f;
	#pragma unroll
	for (int t = 0; t < kTaps; t++)
		acc = fmaf(history[t], fir[t], acc);
	return acc;
}

class Listener {
	float time_;
	int   audible_;

public:
	__device__ Listener(float time, int audible) : time_(time), audible_(audible) {}

	__device__ __noinline__ float hear(const Head head, Mic mic) const
	{
		float z = 0.f;
		for (int k = 0; k < audible_; k++) {
			const Mode& m = head.modes[k];
			z += m.gain * __cosf(m.zero * mic.radius) * __expf(-m.decay * time_) * __sinf(m.omega * head.tension * time_);
		}
		return mic.level * z;
	}
};

struct Kit { Head kick, snare, rackTom, floorTom; };

__global__ void render_hit(const Kit* kit, const Mic* mics, int audible,
                           const float* room, const float* fir, float* pcm, float dt)
{
	const int n = blockIdx.x * blockDim.x + threadIdx.x;
	const Listener ear(n * dt, audible);

	float dry = ear.hear(kit->kick, mics[0]);
	dry += ear.hear(kit->snare, mics[1]);
	dry += ear.hear(kit->rackTom, mics[2]);
	dry += ear.hear(kit->floorTom, mics[3]);

	float wet = soften(room + n, fir);
	pcm[n] = 0.8f * dry + 0.2f * wet;
}

}} // namespace audio::drum
