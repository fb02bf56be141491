#include "element.cuh"

namespace fem {

template <class Real, int Nodes, int Points> static int run(const operator_data &d)
{
    // Fewer points than nodes leaves the operator singular, and more than one extra gains nothing.
    if (Points < Nodes || Points > Nodes + 1) {
        return BAD_QUADRATURE;
    } else {
        apply_mass<Real, Nodes, Points><<<(d.elements + 31) / 32, 32>>>(d);
        return OK;
    }
}

template <class Real, int Nodes> static int with_points(const operator_data &d)
{
    switch (d.points) {
    case 2: return run<Real, Nodes, 2>(d);
    case 3: return run<Real, Nodes, 3>(d);
    case 4: return run<Real, Nodes, 4>(d);
    case 5: return run<Real, Nodes, 5>(d);
    case 6: return run<Real, Nodes, 6>(d);
    case 7: return run<Real, Nodes, 7>(d);
    }
    return BAD_QUADRATURE;
}

template <class Real> static int with_nodes(const operator_data &d)
{
    switch (d.nodes) {
    case 2: return with_points<Real, 2>(d);
    case 3: return with_points<Real, 3>(d);
    case 4: return with_points<Real, 4>(d);
    case 5: return with_points<Real, 5>(d);
    case 6: return with_points<Real, 6>(d);
    }
    return BAD_ORDER;
}

int apply(const operator_data &d)
{
    return d.single ? with_nodes<float>(d) : with_nodes<double>(d);
}

}
