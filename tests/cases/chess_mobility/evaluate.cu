// Knight terms of a chess evaluation, one position per thread.
#include <utility>
#include "attacks.hh"

constexpr int Horizon = 5;

template <int Square> constexpr Bitboard Ring = kingRing(Square);
template <int Square> constexpr Bitboard Near = knightReach(Square, 1);

template <int Square> constexpr Bitboard Far = knightReach(Square, Horizon);

struct Masks { Bitboard ring[64], near[64], far[64]; };

template <int... S> constexpr Masks makeMasks(std::integer_sequence<int, S...>) {
    return {{Ring<S>...}, {Near<S>...}, {Far<S>...}};
}

__constant__ Masks masks = makeMasks(std::make_integer_sequence<int, 64>{});

struct Position { Bitboard knights, own; int enemyKing; };

__global__ void knightScore(const Position* positions, int* scores) {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    const Position p = positions[id];
    int score = 0;
    for (Bitboard left = p.knights; left; left &= left - 1) {
        const int square = __ffsll(left) - 1;
        score += 4 * __popcll(masks.near[square] & ~p.own);
        score += __popcll(masks.far[square] & masks.ring[p.enemyKing]);
    }
    scores[id] = score;
}
