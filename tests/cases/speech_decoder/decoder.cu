// Viterbi scoring of keywords against acoustic frames, one utterance per thread.
#define NEVER (-1e30f)

constexpr int STATES = 3200;
constexpr int PHONES = 48;

struct alignas(16) Token {
    float score = NEVER;
    float acoustic = NEVER;
    int   entered = -1;
    int   keyword = -1;
};

struct Trellis { Token token[STATES]; };
struct Counts  { int frames[8 * STATES]; };

__global__ void clear_counts(Counts *counts)
{
    counts[blockIdx.x * blockDim.x + threadIdx.x] = Counts{};
}

__global__ void spot_keyword(const float *acoustic, const unsigned char *phone_of, int states, int frames,
                             float stay, float advance, Token *best)
{
    const int utterance = blockIdx.x * blockDim.x + threadIdx.x;
    Token winner;

    Trellis trellis = {};

    for (int f = 0; f < frames; ++f) {
        const float *likelihood = acoustic + (size_t(utterance) * frames + f) * PHONES;
        trellis.token[0] = Token{0.f, 0.f, f, int(blockIdx.y)};
        for (int s = states - 1; s > 0; --s) {
            Token held = trellis.token[s], moved = trellis.token[s - 1];
            held.score += stay;
            moved.score += advance;
            Token next = moved.score > held.score ? moved : held;
            next.score += likelihood[phone_of[s]];
            next.acoustic += likelihood[phone_of[s]];
            trellis.token[s] = next;
        }
        if (trellis.token[states - 1].score > winner.score)
            winner = trellis.token[states - 1];
    }
    best[utterance] = winner;
}
