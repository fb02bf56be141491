#pragma once

namespace ledger {

struct reference {
    char text[10];
};

// Scanners confuse O with 0 and I or L with 1.
__device__ inline char canonical(char c)
{
    if (c >= 'a' && c <= 'z')
        c -= 'a' - 'A';
    return c == 'O' ? '0' : c == 'I' || c == 'L' ? '1' : c == '_' || c == '/' ? '-' : c;
}

__device__ inline bool same_reference(const reference &a, const reference &b)
{
#pragma unroll
    for (int k = 0; k < int(sizeof a.text); ++k)
        if (canonical(a.text[k]) != canonical(b.text[k]))
            return false;
    return true;
}

}
