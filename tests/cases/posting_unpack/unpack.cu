#include <cstdint>

#include "packed_block.cuh"

namespace postings {

constexpr int WIDEST = 64;

// Walks down from the widest packing until it meets the list's own.
template <class Id, int Bits = WIDEST> static bool launch(const packed_list &list, Id *ids, cudaStream_t stream)
{
    if (Bits <= 8 * sizeof(Id)) {
        if (list.bits == Bits) {
            unpack_gaps<Id, Bits><<<(list.blocks + 63) / 64, 64, 0, stream>>>(list, ids);
            return true;
        }
    }
    if constexpr (Bits > 1)
        return launch<Id, Bits - 1>(list, ids, stream);
    else
        return false;
}

bool unpack_fields(const packed_list &list, std::uint8_t *ids, cudaStream_t stream) { return launch(list, ids, stream); }
bool unpack_positions(const packed_list &list, std::uint16_t *ids, cudaStream_t stream) { return launch(list, ids, stream); }
bool unpack_documents(const packed_list &list, std::uint32_t *ids, cudaStream_t stream) { return launch(list, ids, stream); }

}
