// The operand tables that elementwise operators share.
#pragma once

#include "kernels/elementwise.h"
#include "ops/declare.h"
#include "ops/shared_checks.h"

namespace assay {

struct Unary : OperatorDefaults {
  static constexpr std::array inputs{Operand{"input1", "in_out_t", "shape"}};
  static constexpr std::array outputs{Operand{"output", "in_out_t", "shape"}};
};

// Computed in double and rounded once, so the result is the same on every processor.
template <DoubleFunction Function>
struct Transcendental : Unary {
  using Rows = FloatRows;

  template <class T>
  static void eval(const Call& call, const Attributes& /*attributes*/) {
    map_in_double<T>(call, Function);
  }
};

inline constexpr std::array broadcast_rules{&rule::broadcast_rank, &rule::broadcast_dimension,
                                            &rule::output_shape};

struct Binary : OperatorDefaults {
  static constexpr std::array inputs{Operand{"input1", "in_out_t", "shape1"},
                                     Operand{"input2", "in_out_t", "shape2"}};
  static constexpr std::array outputs{Operand{"output", "in_out_t", "shape"}};

  static constexpr auto rules = broadcast_rules;

  static void check(Site& site, const auto& /*attributes*/) { check_broadcast(site, 2); }
};

}  // namespace assay
