// What one block of the vote reports.
#pragma once

#include "core/portable.h"

namespace gpudyno {

inline constexpr u32 vote_threads = 1024;
inline constexpr u32 no_sm = 0xffffffff;

/// A kind of work that the GPU lacks gets the digest 0 on every SM.
enum VoteKind : unsigned char {
  vote_i32,
  vote_f32,
  vote_f64,
  vote_f16,
  vote_special,
  vote_shared,
  vote_tensor_f16,
  vote_tensor_bf16,
  vote_tensor_tf32,
  vote_tensor_fp8,
  vote_tensor_int8,
  vote_tensor_f64,
  vote_kinds,
};

struct Ballot {
  u32 sm;
  u32 cycles;
  u32 digests[vote_kinds];
};

}  // namespace gpudyno
