#include <type_traits>

#include "dtype.h"

namespace bags {

template <class Table, class Weight, class Out, class Index>
__global__ void pool_rows(const Table *table, const Weight *weights, const Index *ids, const Index *starts, int columns, Out *out)
{
    using Acc = std::conditional_t<sizeof(Out) == 8, double, float>;
    for (int c = threadIdx.x; c < columns; c += blockDim.x) {
        Acc sum = 0, total = 0;
        for (Index i = starts[blockIdx.x]; i < starts[blockIdx.x + 1]; ++i) {
            Acc w = static_cast<Acc>(weights[i]);
            sum += w * static_cast<Acc>(table[ids[i] * columns + c]);
            total += w * w;
        }
        out[blockIdx.x * columns + c] = static_cast<Out>(total > 0 ? sum / sqrt(total) : sum);
    }
}

template <class From, class To> constexpr bool widens = std::is_same_v<From, To> || sizeof(From) < sizeof(To);

void pool(tensor table, tensor weights, tensor ids, tensor starts, tensor out, cudaStream_t stream)
{
    visit_real(table.type, [&](auto t) {
        visit_real(weights.type, [&](auto w) {
            visit_real(out.type, [&](auto o) {
                visit_index(ids.type, [&](auto i) {
                    using T = typename decltype(t)::type;
                    using W = typename decltype(w)::type;
                    using O = typename decltype(o)::type;
                    using I = typename decltype(i)::type;
                    if (!widens<T, O> || !std::is_same_v<W, O>) {
                        throw std::invalid_argument("weights must have the output's type, which must hold the table's");
                    } else {
                        pool_rows<<<out.rows, 128, 0, stream>>>(table.as<T>(), weights.as<W>(), ids.as<I>(), starts.as<I>(),
                                                                table.columns, out.as<O>());
                    }
                });
            });
        });
    });
}

}
