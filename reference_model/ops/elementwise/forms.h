// The operand tables that elementwise operators share.
#pragma once

#include "kernels/elementwise.h"
#include "kernels/in_double.h"
#include "numeric/narrow_floats.h"
#include "ops/declare.h"
#include "ops/shared_checks.h"

namespace assay {

struct Elementwise : OperatorDefaults {
  template <class Format>
  using Evaluated = InFloat<Format>;

  // Narrow floats are converted on the way in and out.
  static int element_cost(const Call& call) {
    return is_narrow_float(call.input().dtype()) ? 3 : 1;
  }
};

struct Unary : Elementwise {
  static constexpr std::array inputs{Operand{"input1", "in_out_t", "shape"}};
  static constexpr std::array outputs{Operand{"output", "in_out_t", "shape"}};
};

// Computed in double and rounded once, so the result is the same on every processor.
template <UnaryFunction Function, UnaryFunction Estimate = nullptr>
struct Transcendental : Unary {
  using Rows = FloatRows;

  static int element_cost(const Call& /*call*/) { return 20; }

  static void eval(const Call& call, const Attributes& /*attributes*/) {
    map_in_double(call, of_one_operand<Function>, of_one_operand<Estimate>);
  }
};

inline constexpr std::array broadcast_rules{&rule::broadcast_rank, &rule::broadcast_dimension,
                                            &rule::output_shape};

struct Binary : Elementwise {
  static constexpr std::array inputs{Operand{"input1", "in_out_t", "shape1"},
                                     Operand{"input2", "in_out_t", "shape2"}};
  static constexpr std::array outputs{Operand{"output", "in_out_t", "shape"}};

  static constexpr auto rules = broadcast_rules;

  static void check(Site& site, const auto& /*attributes*/) { check_broadcast(site, 2); }
};

}  // namespace assay
