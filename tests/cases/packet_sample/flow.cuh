#pragma once

// IPv4 source, destination, ports, and protocol with VLAN.
struct flow_key {
    unsigned word[4];
};

__device__ inline unsigned flow_crc(const flow_key &key)
{
    unsigned crc = ~0u;
#pragma unroll
    for (int w = 0; w < 4; ++w) {
        crc ^= key.word[w];
#pragma unroll
        for (int bit = 0; bit < 32; ++bit)
            crc = (crc >> 1) ^ (0x82f63b78u & -(crc & 1));
    }
    return ~crc;
}
