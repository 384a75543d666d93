// Cooperative groups: the grids of several devices, the grid, the block, tiles of a warp, and the lanes that are active together.
#pragma once

#include <hip/detail/hide_macros.h>

#include <hip/hip_runtime.h>

#ifdef __HIP__
typedef __hipze::Lanes lane_mask;

namespace cooperative_groups {

namespace internal {
using __hipze::all_lanes;
using __hipze::Lanes;

enum group_type { cg_invalid, cg_multi_grid, cg_grid, cg_workgroup, cg_tiled_group, cg_coalesced_group };

HIPZE_DEVICE unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
HIPZE_DEVICE unsigned rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
HIPZE_DEVICE unsigned block_count() { return gridDim.x * gridDim.y * gridDim.z; }
HIPZE_DEVICE unsigned block_rank() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }

// The lane of the member that has this rank.
HIPZE_DEVICE unsigned lane_of(Lanes members, unsigned rank) {
  unsigned lane = 0;
#pragma unroll
  for (unsigned step = warpSize / 2; step; step /= 2)
    if (__hipze::count_of(members & __hipze::lanes_below(lane + step)) <= rank) lane += step;
  return lane;
}

// Turns a mask of lanes into a mask of the members' ranks.
HIPZE_DEVICE Lanes by_rank(Lanes members, Lanes lanes) {
  Lanes result = 0;
  for (Lanes bit = 1; members; members &= members - 1, bit *= 2)
    if (lanes & members & (0 - members)) result |= bit;
  return result;
}
}  // namespace internal

// Any group. The classes below add no data, so each converts to this one.
class thread_group {
 public:
  HIPZE_DEVICE unsigned cg_type() const { return type; }
  HIPZE_DEVICE unsigned size() const { return count; }
  HIPZE_DEVICE unsigned num_threads() const { return count; }
  HIPZE_DEVICE unsigned thread_rank() const { return rank; }
  HIPZE_DEVICE bool is_valid() const {
    if (type == internal::cg_multi_grid) return __ockl_multi_grid_is_valid();
    return type != internal::cg_grid || __ockl_grid_is_valid();
  }

  HIPZE_DEVICE void sync() const {
    if (type == internal::cg_multi_grid) {
      __ockl_multi_grid_sync();
    } else if (type == internal::cg_grid) {
      __ockl_grid_sync();
    } else if (type == internal::cg_workgroup) {
      __syncthreads();
    } else {
      __hipze_warp_barrier();
    }
  }

 protected:
  HIPZE_DEVICE thread_group(internal::group_type kind, unsigned threads, unsigned own_rank)
      : type(kind), count(threads), rank(own_rank) {}

  // The caller's part, when the group is cut into parts of `tile_size` consecutive ranks.
  HIPZE_DEVICE thread_group tile(unsigned tile_size) const {
    const bool is_coalesced = type == internal::cg_coalesced_group;
    // Code for warps of 64 may ask a coalesced group for that many, which is all of it.
    if (tile_size - 1 >= (is_coalesced ? 64u : warpSize) || (tile_size & (tile_size - 1)) || type < internal::cg_workgroup)
      __assert_fail("a tile's size is a power of two, up to warpSize", __FILE__, __LINE__, "tiled_partition");
    thread_group part(is_coalesced ? type : internal::cg_tiled_group, tile_size, rank & (tile_size - 1));
    part.meta_rank = rank / tile_size;
    part.meta_size = (count + tile_size - 1) / tile_size;
    const unsigned first = rank - part.rank;
    if (count - first < tile_size) part.count = count - first;
    if (is_coalesced)
      part.members = members & internal::all_lanes << internal::lane_of(members, first) &
                     internal::all_lanes >> (warpSize - 1 - internal::lane_of(members, first + part.count - 1));
    return part;
  }

  friend HIPZE_DEVICE thread_group this_thread();
  friend HIPZE_DEVICE thread_group tiled_partition(const thread_group&, unsigned);

  internal::group_type type;
  unsigned count, rank;
  // The lanes of a coalesced group.
  internal::Lanes members = 0;
  // Which of its parent's parts the group is, and how many there are.
  unsigned meta_rank = 0, meta_size = 1;
};

HIPZE_DEVICE thread_group this_thread() { return thread_group(internal::cg_tiled_group, 1, 0); }
HIPZE_DEVICE thread_group tiled_partition(const thread_group& parent, unsigned tile_size) {
  return parent.tile(tile_size);
}

// A tile whose size is known only at run time.
class tiled_group : public thread_group {
 public:
  HIPZE_DEVICE tiled_group(const thread_group& group) : thread_group(group) {}
};
HIPZE_DEVICE tiled_group tiled_partition(const tiled_group& parent, unsigned tile_size) {
  return tiled_partition(static_cast<const thread_group&>(parent), tile_size);
}

class grid_group : public thread_group {
 public:
  static HIPZE_DEVICE dim3 group_dim() { return gridDim; }
  static HIPZE_DEVICE dim3 dim_blocks() { return gridDim; }
  static HIPZE_DEVICE dim3 block_index() { return blockIdx; }
  static HIPZE_DEVICE unsigned num_blocks() { return internal::block_count(); }
  static HIPZE_DEVICE unsigned block_rank() { return internal::block_rank(); }
  static HIPZE_DEVICE void sync() { __ockl_grid_sync(); }

 private:
  HIPZE_DEVICE grid_group()
      : thread_group(internal::cg_grid, num_blocks() * internal::block_size(),
                     block_rank() * internal::block_size() + internal::rank_in_block()) {}
  friend HIPZE_DEVICE grid_group this_grid();
};
HIPZE_DEVICE grid_group this_grid() { return grid_group(); }

class multi_grid_group : public thread_group {
 public:
  static HIPZE_DEVICE unsigned num_grids() { return __ockl_multi_grid_num_grids(); }
  static HIPZE_DEVICE unsigned grid_rank() { return __ockl_multi_grid_grid_rank(); }
  static HIPZE_DEVICE void sync() { __ockl_multi_grid_sync(); }

 private:
  HIPZE_DEVICE multi_grid_group()
      : thread_group(internal::cg_multi_grid, __ockl_multi_grid_size(), __ockl_multi_grid_thread_rank()) {}
  friend HIPZE_DEVICE multi_grid_group this_multi_grid();
};
HIPZE_DEVICE multi_grid_group this_multi_grid() { return multi_grid_group(); }

class thread_block : public thread_group {
 public:
  static HIPZE_DEVICE dim3 group_index() { return blockIdx; }
  static HIPZE_DEVICE dim3 thread_index() { return threadIdx; }
  static HIPZE_DEVICE dim3 group_dim() { return blockDim; }
  static HIPZE_DEVICE dim3 dim_threads() { return blockDim; }
  static HIPZE_DEVICE unsigned thread_rank() { return internal::rank_in_block(); }
  static HIPZE_DEVICE unsigned size() { return internal::block_size(); }
  static HIPZE_DEVICE unsigned num_threads() { return size(); }
  static HIPZE_DEVICE bool is_valid() { return true; }
  static HIPZE_DEVICE void sync() { __syncthreads(); }

 private:
  HIPZE_DEVICE thread_block() : thread_group(internal::cg_workgroup, size(), thread_rank()) {}
  friend HIPZE_DEVICE thread_block this_thread_block();
};
HIPZE_DEVICE thread_block this_thread_block() { return thread_block(); }

namespace internal {
// What all groups inside one warp offer. `Group` says which lanes it has, and numbers them.
template <class Group, class Base> class warp_group : public Base {
 public:
  HIPZE_DEVICE unsigned meta_group_rank() const { return this->meta_rank; }
  HIPZE_DEVICE unsigned meta_group_size() const { return this->meta_size; }
  static HIPZE_DEVICE void sync() { __hipze_warp_barrier(); }

  template <class Value> HIPZE_DEVICE Value shfl(Value value, int source) const {
    return read(value, unsigned(source) % self().size());
  }
  template <class Value> HIPZE_DEVICE Value shfl_up(Value value, unsigned delta) const {
    return read(value, delta <= rank ? rank - delta : rank);
  }
  template <class Value> HIPZE_DEVICE Value shfl_down(Value value, unsigned delta) const {
    return read(value, delta < self().size() - rank ? rank + delta : rank);
  }
  template <class Value> HIPZE_DEVICE Value shfl_xor(Value value, unsigned bits) const {
    return read(value, (rank ^ bits) < self().size() ? rank ^ bits : rank);
  }

  HIPZE_DEVICE unsigned long long ballot(int predicate) const { return self().ranks(__hipze::ballot(predicate != 0)); }
  HIPZE_DEVICE int any(int predicate) const { return (__hipze::ballot(predicate != 0) & self().lanes()) != 0; }
  HIPZE_DEVICE int all(int predicate) const { return !any(!predicate); }
  template <class Value> HIPZE_DEVICE unsigned long long match_any(Value value) const {
    return self().ranks(__hipze::match(value));
  }
  template <class Value> HIPZE_DEVICE unsigned long long match_all(Value value, int& all_same) const {
    const unsigned long long everyone = ballot(true);
    all_same = match_any(value) == everyone;
    return all_same ? everyone : 0;
  }

 protected:
  using Base::rank;
  HIPZE_DEVICE explicit warp_group(const thread_group& group) : Base(group) {}

 private:
  HIPZE_DEVICE const Group& self() const { return static_cast<const Group&>(*this); }
  template <class Value> HIPZE_DEVICE Value read(Value value, unsigned source) const {
    return __hipze::read_lane(value, self().lane(source));
  }
};
}  // namespace internal

class coalesced_group : public internal::warp_group<coalesced_group, thread_group> {
 public:
  HIPZE_DEVICE internal::Lanes lanes() const { return members; }
  HIPZE_DEVICE unsigned lane(unsigned member) const { return internal::lane_of(members, member); }
  HIPZE_DEVICE internal::Lanes ranks(internal::Lanes of_lanes) const { return internal::by_rank(members, of_lanes); }

  HIPZE_DEVICE coalesced_group(internal::Lanes own_lanes, unsigned part, unsigned parts) : warp_group(this_thread()) {
    type = internal::cg_coalesced_group;
    members = own_lanes, count = __hipze::count_of(members);
    rank = __hipze::count_of(members & __hipze::lanes_below(__lane_id()));
    meta_rank = part, meta_size = parts;
  }

 private:
  HIPZE_DEVICE explicit coalesced_group(const thread_group& group) : warp_group(group) {}
  friend HIPZE_DEVICE coalesced_group tiled_partition(const coalesced_group&, unsigned);
};
HIPZE_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__hipze::ballot(true), 0, 1); }
HIPZE_DEVICE coalesced_group tiled_partition(const coalesced_group& parent, unsigned tile_size) {
  return coalesced_group(parent.tile(tile_size));
}

// `Parent` only tells types apart: a tile converts to one of any parent.
template <unsigned tile_size, class Parent = void>
class thread_block_tile : public internal::warp_group<thread_block_tile<tile_size, Parent>, tiled_group> {
  static_assert(tile_size - 1 < warpSize && !(tile_size & (tile_size - 1)), "a tile's size is a power of two, up to warpSize");

 public:
  template <class Other>
  HIPZE_DEVICE thread_block_tile(const thread_block_tile<tile_size, Other>& other) : thread_block_tile::warp_group(other) {}
  HIPZE_DEVICE explicit thread_block_tile(const thread_group& group) : thread_block_tile::warp_group(group) {}

  static HIPZE_DEVICE constexpr unsigned size() { return tile_size; }
  static HIPZE_DEVICE constexpr unsigned num_threads() { return tile_size; }

  static HIPZE_DEVICE unsigned lane(unsigned member) { return (__lane_id() & ~(tile_size - 1)) | member; }
  static HIPZE_DEVICE internal::Lanes lanes() { return internal::all_lanes >> (warpSize - tile_size) << lane(0); }
  static HIPZE_DEVICE internal::Lanes ranks(internal::Lanes of_lanes) { return (of_lanes & lanes()) >> lane(0); }
};

template <unsigned tile_size> HIPZE_DEVICE thread_block_tile<tile_size, thread_block> tiled_partition(const thread_block& parent) {
  return thread_block_tile<tile_size, thread_block>(tiled_partition(parent, tile_size));
}
template <unsigned tile_size, unsigned parent_size, class Ancestor>
HIPZE_DEVICE thread_block_tile<tile_size, thread_block_tile<parent_size, Ancestor>> tiled_partition(
    const thread_block_tile<parent_size, Ancestor>& parent) {
  static_assert(tile_size <= parent_size, "a tile cannot be larger than its parent");
  return thread_block_tile<tile_size, thread_block_tile<parent_size, Ancestor>>(tiled_partition(parent, tile_size));
}

// Splits a tile or a coalesced group into those for which `predicate` is false, and those for which it is true.
template <class Group> HIPZE_DEVICE coalesced_group binary_partition(const Group& parent, bool predicate) {
  const internal::Lanes with = __hipze::ballot(predicate), active = __hipze::ballot(true) & parent.lanes();
  return coalesced_group(active & (predicate ? with : ~with), predicate, 2);
}

template <class Group> HIPZE_DEVICE unsigned group_size(const Group& group) { return group.size(); }
template <class Group> HIPZE_DEVICE unsigned thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> HIPZE_DEVICE bool is_valid(const Group& group) { return group.is_valid(); }
template <class Group> HIPZE_DEVICE void sync(const Group& group) { group.sync(); }

}  // namespace cooperative_groups
#endif

#include <hip/detail/restore_macros.h>
