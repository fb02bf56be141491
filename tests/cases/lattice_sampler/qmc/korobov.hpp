// Rank-1 lattice rules whose multiplier is chosen while compiling.
#ifndef QMC_KOROBOV_HPP
#define QMC_KOROBOV_HPP

namespace qmc
{
    namespace detail
    {
        // Zaremba index of the two-dimensional projection; larger is better.
        constexpr int zaremba(int n, int a)
        {
            int worst = n;
            for (int h = 1; h <= n / 2; ++h)
            {
                const int r = h * a % n;
                const int product = h * (r < n - r ? r : n - r);
                if (product < worst)
                    worst = product;
            }
            return worst;
        }

        template <int N, int A>
        struct merit
        {
            static constexpr int value = zaremba(N, A);
        };

        template <int N, int Lo, int Hi>
        struct best_in
        {
            static constexpr int left = best_in<N, Lo, (Lo + Hi) / 2>::value;
            static constexpr int right = best_in<N, (Lo + Hi) / 2 + 1, Hi>::value;
            static constexpr int value = merit<N, right>::value > merit<N, left>::value ? right : left;
        };

        template <int N, int A>
        struct best_in<N, A, A>
        {
            static constexpr int value = A;
        };
    }

    template <int N, int A = 0>
    struct korobov
    {
        static constexpr int points = N;
        static constexpr int multiplier = A;
    };

    template <int N>
    struct korobov<N, 0>
    {
        static constexpr int points = N;
        static constexpr int multiplier = detail::best_in<N, 2, N / 2>::value;
    };
}

#endif
