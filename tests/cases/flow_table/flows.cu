#include <cstdint>

namespace net {

constexpr uint32_t kEmpty = 0xffffffffu;

struct Flow {
  uint32_t key = kEmpty;
  uint32_t packets = 0;
  uint8_t ttl = 64, protocol = 6;
};

template <typename Slot, unsigned Bits>
struct OpenTable {
  static constexpr unsigned kSize = 1u << Bits;
  Slot slots[kSize];

  __device__ Slot* find(uint32_t key) {
    unsigned at = (key * 2654435761u) >> (32 - Bits);
#pragma unroll
    for (int probe = 0; probe < 8; ++probe, at = (at + 1) % kSize) {
      const uint32_t seen = atomicCAS(&slots[at].key, kEmpty, key);
      if (seen == kEmpty || seen == key) return &slots[at];
    }
    return nullptr;
  }
};

typedef OpenTable<Flow, 8> PortTable;
typedef OpenTable<Flow, 19> HostTable;

__device__ PortTable by_port;
__device__ HostTable by_host;
__device__ unsigned dropped;

__global__ void count_ports(const uint16_t* port, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (Flow* f = by_port.find(port[i])) atomicAdd(&f->packets, 1);
}

__global__ void count_hosts(const uint32_t* address, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (Flow* f = by_host.find(address[i])) atomicAdd(&f->packets, 1);
  else atomicAdd(&dropped, 1);
}

}  // namespace net
