#pragma once
#include <cuda/std/array>

constexpr int kSide = 16, kCells = kSide * kSide;
using screen_table = cuda::std::array<unsigned char, kCells>;

constexpr int bayer_key(int x, int y)
{
    int key = 0;
    for (int bit = 1; bit < kSide; bit *= 2)
        key = key * 4 + (((x ^ y) & bit) ? 2 : 0) + ((y & bit) ? 1 : 0);
    return key;
}

constexpr screen_table make_screen(int shift)
{
    cuda::std::array<int, kCells> key{};
    for (int i = 0; i < kCells; ++i)
        key[i] = bayer_key((i + shift) % kSide, (i / kSide + shift / kSide) % kSide);
    screen_table table{};
    for (int i = 0; i < kCells; ++i) {
        int rank = 0;
        for (int j = 0; j < kCells; ++j)
            rank += key[j] < key[i];
        table[i] = static_cast<unsigned char>(rank * 256 / kCells);
    }
    return table;
}
