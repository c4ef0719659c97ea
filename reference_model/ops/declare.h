// Turns the struct that defines an operator into its Declaration and its typed nodes.
// docs/architecture.md walks through adding an operator.
#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <tuple>
#include <vector>

#include "kernels/arithmetic.h"
#include "kernels/view.h"
#include "ops/bounds.h"
#include "ops/declaration.h"
#include "ops/type_rows.h"

namespace assay {

// Extends a list of rules or operands that operators share.
template <class Item, size_t N, class... More>
constexpr auto also(const std::array<Item, N>& shared, More... more) {
  return std::apply([=](auto... first) { return std::array{first..., more...}; }, shared);
}

// A call whose tensors Eigen views at the rank that the computation needs.
template <int Rank>
struct RankedCall : Call {
  template <class T>
  auto view(size_t i) const {
    return assay::view<T, Rank>(input(i));
  }

  template <class T>
  auto output_view(size_t i = 0) const {
    return mutable_view<T, Rank>(output(i));
  }
};

// What an operator has unless it says otherwise.
struct OperatorDefaults {
  static constexpr std::array types{"in_out_t"};
  static constexpr std::array<const Rule*, 0> rules{};
  static constexpr Needs needs{};  // besides what each row needs
  static constexpr int rank = 1;
  static constexpr Role role = Role::Compute;
  static constexpr Tuning tuning = Tuning::None;

  // The format that `eval` is compiled for. One that rounds only its result can use InFloat.
  template <class Format>
  using Evaluated = Format;

  static int element_cost(const Call& /*call*/) { return 0; }

  struct Attributes {
    void bind(AttributeBinder& /*bind*/) {}
  };

  static void check(Site& /*site*/, const auto& /*attributes*/) {}

  static std::unique_ptr<TunedKernel> tune(const Call& /*call*/, const auto& /*attributes*/,
                                           const Epilogue& /*epilogue*/) {
    return nullptr;
  }

  static bool join(Epilogue& /*epilogue*/, const Call& /*call*/, const auto& /*attributes*/) {
    return false;
  }

  // For floating-point results; integers are exact. A rule that depends on more is a function.
  static constexpr accuracy::Rule precision = accuracy::Exact{};

  static void bounds(const PreciseCall& /*call*/, const auto& /*attributes*/) {}
};

// Besides this, it has `eval`: a template over a row's formats or, if it only moves bits, not.
template <class Op>
concept OperatorDefinition = std::derived_from<Op, OperatorDefaults> &&
    requires(Site& site, typename Op::Attributes attributes, AttributeBinder& binder) {
  typename Op::Rows;
  { Op::name } -> std::convertible_to<std::string_view>;
  { Op::summary } -> std::convertible_to<std::string_view>;
  { Op::inputs.data() } -> std::same_as<const Operand*>;
  { Op::outputs.data() } -> std::same_as<const Operand*>;
  attributes.bind(binder);
  Op::check(site, attributes);
};

namespace detail {

template <class Op>
class OperatorNode : public Node {
 public:
  void bind(AttributeBinder& binder) final { attributes_.bind(binder); }
  void check(Site& site) const final { Op::check(site, attributes_); }

  std::unique_ptr<TunedKernel> tune(const Call& call, const Epilogue& epilogue) const final {
    return Op::tune(call, attributes_, epilogue);
  }

  bool join(Epilogue& epilogue, const Call& call) const final {
    return Op::join(epilogue, call, attributes_);
  }

  int element_cost(const Call& call) const final { return Op::element_cost(call); }

  accuracy::Rule accuracy(const PreciseCall& call) const final {
    if constexpr (requires { Op::precision(call, attributes_); }) {
      return Op::precision(call, attributes_);
    } else {
      const bool is_float = !call.outputs.empty() && info(call.output().dtype()).is_float;
      return is_float ? accuracy::Rule(Op::precision) : accuracy::Exact{};
    }
  }

  void bounds(const PreciseCall& call) const final { Op::bounds(call, attributes_); }

 protected:
  explicit OperatorNode(typename Op::Attributes attributes) : attributes_(std::move(attributes)) {}

  typename Op::Attributes attributes_;
};

template <class Op, int Rank, class... Formats>
class TypedNode final : public OperatorNode<Op> {
 public:
  explicit TypedNode(typename Op::Attributes attributes = {})
      : OperatorNode<Op>(std::move(attributes)) {}

  void evaluate(const Call& call) const override {
    if constexpr (sizeof...(Formats) == 0) {
      Op::eval(RankedCall<Rank>{call}, this->attributes_);
    } else {
      Op::template eval<Formats...>(RankedCall<Rank>{call}, this->attributes_);
    }
  }

  std::unique_ptr<Node> widened() const override {
    return std::make_unique<TypedNode<Op, Rank, Widened<Formats>...>>(this->attributes_);
  }

  static std::unique_ptr<Node> make() { return std::make_unique<TypedNode>(); }
};

template <class Format>
struct Column {
  using Compiled = Format;
  static constexpr TypeSet members = set_of(Format::dtype);
};

template <TypeSet Members>
struct Column<AnyOf<Members>> {
  using Compiled = Any;
  static constexpr TypeSet members = Members;
};

template <class Op, Needs Requirement, class... Formats>
void add_rows(RowTable& table, Row<Requirement, Formats...> /*row*/) {
  if constexpr (requires { &Op::eval; }) {
    table.add(Requirement & Op::needs, {Column<Formats>::members...},
              TypedNode<Op, Op::rank>::make);
  } else {
    table.add(
        Requirement & Op::needs, {Column<Formats>::members...},
        TypedNode<Op, Op::rank,
                  typename Op::template Evaluated<typename Column<Formats>::Compiled>...>::make);
  }
}

template <class Op, class... Members>
void add_rows(RowTable& table, TypeRows<Members...> /*rows*/) {
  (add_rows<Op>(table, Members{}), ...);
}

template <OperatorDefinition Op>
Declaration declare() {
  Declaration declaration{.name = Op::name,
                          .summary = Op::summary,
                          .type_variables{Op::types.begin(), Op::types.end()},
                          .inputs{Op::inputs.begin(), Op::inputs.end()},
                          .outputs{Op::outputs.begin(), Op::outputs.end()},
                          .rules{Op::rules.begin(), Op::rules.end()},
                          .role = Op::role,
                          .tuning = Op::tuning};
  RowTable table(declaration);
  add_rows<Op>(table, typename Op::Rows{});
  return declaration;
}

}  // namespace detail

template <OperatorDefinition... Ops>
std::vector<Declaration> declare() {
  std::vector<Declaration> declarations;
  (declarations.push_back(detail::declare<Ops>()), ...);
  return declarations;
}

}  // namespace assay
