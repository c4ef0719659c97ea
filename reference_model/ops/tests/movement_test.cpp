// Operators that only move elements.
#include <numeric>

#include "testing/expectations.h"

namespace assay::testing {
namespace {

// Values that every type has.
Tensor grid(DType type) { return tensor(type, {2, 3}, {1, 0, 0, 1, 1, 0}); }

TEST_CASE("every row of the layout operators") {
  const auto check = [](const std::string& op, const Shape& shape,
                        const std::vector<double>& values, const std::vector<Tensor>& operands,
                        const AttributeMap& attributes = {}) {
    for_each_row(op, [&](const Types& types) {
      Example example{op, {grid(types[0])}, attributes};
      example.inputs.insert(example.inputs.end(), operands.begin(), operands.end());
      if (op == "PAD") example.inputs.push_back(vector(types[0], {1}));
      if (op == "CONCAT") example.inputs.push_back(tensor(types[0], {2, 1}, {1, 0}));
      example.gives(tensor(types[0], shape, values));
      const bool same_shape = op == "REVERSE" || op == "IDENTITY";
      example.breaks(same_shape ? "operator.operand_shape" : "output.shape", {types[0], {9, 9}});
    });
  };
  check("IDENTITY", {2, 3}, {1, 0, 0, 1, 1, 0}, {});
  check("RESHAPE", {3, 1, 2}, {1, 0, 0, 1, 1, 0}, {shape({3, 1, 2})});
  check("RESHAPE", {3, 2}, {1, 0, 0, 1, 1, 0}, {shape({-1, 2})});
  check("CONCAT", {2, 4}, {1, 0, 0, 1, 1, 1, 0, 0}, {}, {{"axis", int64_t{1}}});
  check("REVERSE", {2, 3}, {0, 0, 1, 0, 1, 1}, {}, {{"axis", int64_t{1}}});
  check("TRANSPOSE", {3, 2}, {1, 1, 0, 1, 0, 0}, {}, {{"perms", Ints{1, 0}}});
  check("SLICE", {2, 2}, {0, 0, 1, 0}, {shape({0, 1}), shape({2, 2})});
  check("TILE", {2, 6}, {1, 0, 0, 1, 0, 0, 1, 1, 0, 1, 1, 0}, {shape({1, 2})});
  check("PAD", {3, 4}, {1, 1, 1, 1, 1, 0, 0, 1, 1, 1, 0, 1}, {shape({1, 0, 0, 1})});
}

TEST_CASE("the layout operators' rules") {
  const Tensor x = grid(int8);
  const TensorType& out = x.type();
  const AttributeMap axis0{{"axis", int64_t{0}}};
  Example{"CONCAT", {}, axis0}.breaks("concat.not_empty", out);
  Example{"CONCAT", {x, tensor(int8, {2, 2})}, axis0}.breaks("concat.alike", out);
  Example{"CONCAT", {x, tensor(int8, {2})}, axis0}.breaks("concat.alike", out);
  for (const char* op : {"CONCAT", "REVERSE"}) {
    Example{op, {x}, {{"axis", int64_t{2}}}}.breaks("axis.range", out);
  }
  Example{"RESHAPE", {x, shape({5})}}.breaks("reshape.size", {int8, {5}});
  Example{"RESHAPE", {x, shape({-1, 4})}}.breaks("reshape.size", {int8, {1, 4}});
  Example{"RESHAPE", {vector(int8, {7}), shape({})}}.gives(tensor(int8, {}, {7}));
  for (const Ints& perms : {Ints{0, 0}, Ints{0, 2}, Ints{0}, Ints{-1, 0}}) {
    Example{"TRANSPOSE", {x}, {{"perms", perms}}}.breaks("transpose.perms", out);
  }
  const Tensor zero = vector(int8, {0});
  Example{"PAD", {x, shape({0, 0, -1, 1}), zero}}.breaks("pad.negative", out);
  Example{"PAD", {x, shape({0, 0}), zero}}.breaks("layout.one_per_axis", out);
  Example{"TILE", {x, shape({1})}}.breaks("layout.one_per_axis", out);
  Example{"TILE", {x, shape({0x1p62, 0x1p62})}}.breaks("output.shape", out);
  Example{"SLICE", {x, shape({0}), shape({1})}}.breaks("layout.one_per_axis", out);
  Example{"SLICE", {x, shape({0, 0}), shape({2, 0})}}.breaks("slice.size", out);
  Example{"SLICE", {x, shape({0, 0}), shape({2, -1})}}.breaks("slice.size", out);
  check_same_bits(
      Example{"SLICE", {x, shape({0, 1}), shape({1, -1})}}.run({{int8, {1, dynamic}}})[0],
      tensor(int8, {1, 2}, {0, 0}));
  Example{"SLICE", {x, shape({0, 1}), shape({2, 3})}}.breaks("slice.inside", out);
  Example{"SLICE", {x, shape({-1, 0}), shape({2, 3})}}.breaks("slice.inside", out);
}

TEST_CASE("layout operators read the element that the specification's index does") {
  Random random(5);
  for (int trial = 0; trial < 60; ++trial) {
    Shape in(random.between(1, 5));
    for (int64_t& size : in) size = random.between(1, 3);
    for (int i = 0; i < 2; ++i) in[random.between(0, std::ssize(in) - 1)] = random.between(1, 45);
    const Tensor input = random.tensor(random.one_of({int8, int16, fp32}), in);
    const size_t rank = in.size();
    const Tensor fill = random.tensor(input.dtype(), {1});

    // `source` turns an output index into an input one; off the input, the result is `fill`.
    const auto check = [&](const Example& example, const Shape& out, const auto& source) {
      if (element_count(out) > 20'000) return;
      std::vector<double> expected(element_count(out));
      for (int64_t i = 0; i < std::ssize(expected); ++i) {
        const Shape index = index_of(out, i);
        int64_t offset = 0;
        bool inside = true;
        for (size_t k = 0; k < rank; ++k) {
          const int64_t position = source(index, k);
          inside = inside && position >= 0 && position < in[k];
          offset = offset * in[k] + position;
        }
        expected[i] = inside ? input.number(offset) : fill.number();
      }
      example.gives(tensor(input.dtype(), out, expected));
    };
    const auto operand = [](const Ints& values) { return shape({values.begin(), values.end()}); };

    Ints perms(rank), inverse(rank), start(rank), size(rank), multiples(rank), padding;
    Shape permuted(rank), tiled(rank), padded(rank);
    std::iota(perms.begin(), perms.end(), 0);
    for (int64_t k = 0; k < std::ssize(in); ++k) std::swap(perms[k], perms[random.between(0, k)]);
    for (int64_t k = 0; k < std::ssize(in); ++k) {
      inverse[perms[k]] = k;
      permuted[k] = in[perms[k]];
      start[k] = random.between(0, in[k] - 1);
      size[k] = random.between(1, in[k] - start[k]);
      multiples[k] = random.between(1, 2);
      tiled[k] = in[k] * multiples[k];
      padding.insert(padding.end(), {random.between(0, 1), random.between(0, 2)});
      padded[k] = in[k] + padding[2 * k] + padding[2 * k + 1];
    }
    const size_t axis = trial % rank;
    check({"TRANSPOSE", {input}, {{"perms", perms}}}, permuted,
          [&](const Shape& at, size_t k) { return at[inverse[k]]; });
    check({"SLICE", {input, operand(start), operand(size)}}, size,
          [&](const Shape& at, size_t k) { return at[k] + start[k]; });
    check({"TILE", {input, operand(multiples)}}, tiled,
          [&](const Shape& at, size_t k) { return at[k] % in[k]; });
    check({"PAD", {input, operand(padding), fill}}, padded,
          [&](const Shape& at, size_t k) { return at[k] - padding[2 * k]; });
    check({"REVERSE", {input}, {{"axis", static_cast<int64_t>(axis)}}}, in,
          [&](const Shape& at, size_t k) { return k == axis ? in[k] - 1 - at[k] : at[k]; });
  }
}

TEST_CASE("GATHER and SCATTER move whole rows, within each batch") {
  const auto indices = [](const std::vector<double>& values) {
    return tensor(int32, {2, 2}, values);
  };
  for_each_row("GATHER", [&](const Types& types) {
    const DType type = types[1];
    const Tensor values = tensor(type, {2, 3, 2}, {0, 1, 2, 3, 4, 5, -1, -2, -3, -4, -5, -6});
    const Tensor rows = tensor(type, {2, 2, 2}, {4, 5, 0, 1, -3, -4, -5, -6});
    const Example gather{"GATHER", {values, indices({2, 0, 1, 2})}};
    gather.gives(rows);
    check_contains(
        gather.with(1, indices({0, 0, 3, -1})).breaks("gather.index", rows.type()).text(),
        "output[1,0,0] = values[1,3,0], and K is 3; 3 more elements fail");

    const Example scatter{"SCATTER", {tensor(type, {2, 3, 2}, {7}), indices({2, 0, 1, 2}), rows}};
    scatter.gives(tensor(type, {2, 3, 2}, {0, 1, 7, 7, 4, 5, 7, 7, -3, -4, -5, -6}));
    scatter.with(1, indices({0, 1, 2, 3})).breaks("scatter.index", values.type());
    scatter.with(1, indices({0, 1, 2, 2})).breaks("scatter.once", values.type());
  });
}

TEST_CASE("CUSTOM has no implementation") {
  const Diagnostic failure =
      Example{"CUSTOM", {grid(int8)}, {{"operator_name", "Softmax"}, {"domain_name", "acme"}}}
          .breaks("custom.implemented", {int8, {1}});
  CHECK(failure.status == Status::Unsupported);
  check_contains(failure.text(), R"("Softmax" in the domain "acme")");
  coverage().rows.emplace("CUSTOM", 0);  // Its one row has no other outcome.
}

}  // namespace
}  // namespace assay::testing
