#pragma once

using Bitboard = unsigned long long;

constexpr bool onBoard(int file, int rank) { return file >= 0 && file < 8 && rank >= 0 && rank < 8; }

constexpr Bitboard leaps(int square, int a, int b) {
    Bitboard set = 0;
    for (int turn = 0; turn < 8; ++turn) {
        int file = square % 8 + (turn & 1 ? -1 : 1) * (turn & 4 ? a : b);
        int rank = square / 8 + (turn & 2 ? -1 : 1) * (turn & 4 ? b : a);
        if (onBoard(file, rank)) set |= 1ull << (8 * rank + file);
    }
    return set;
}

// The squares that a knight can stand on after exactly so many moves.
constexpr Bitboard knightReach(int square, int moves) {
    if (moves == 0) return 1ull << square;
    Bitboard set = 0;
    for (Bitboard next = leaps(square, 1, 2), to = 0; next; next >>= 1, ++to)
        if (next & 1) set |= knightReach(int(to), moves - 1);
    return set;
}

constexpr Bitboard kingRing(int square) { return leaps(square, 0, 1) | leaps(square, 1, 1); }
