#pragma once

#include "types.hh"

namespace xs
{
//! Read-only view of the group constants of all materials
template<class Traits>
class Table
{
  public:
    using value_type = typename Traits::value_type;
    using result_type = typename Traits::result_type;

    __device__ Table(value_type const* items, int size) : items_(items), size_(size) {}

    //! Unknown materials fall back to the moderator, which comes first
    __device__ __noinline__ result_type at(int id) const
    {
        return items_[id >= 0 && id < size_ ? id : 0];
    }

  private:
    value_type const* items_;
    int size_;
};
}  // namespace xs
