// Holds the tuned kernels to the definitions of the draft's products, on every instruction set.
#include "kernels/window.h"
#include "ops/registry.h"
#include "testing/expectations.h"

namespace assay::testing {
namespace {

class DraftProduct : public Random {
 public:
  DraftProduct(uint64_t seed, const std::string& op) : Random(seed), op_(*find_operator(op)) {
    do row_ = &op_.rows[between(0, std::ssize(op_.rows) - 1)];
    while (!row_->needs.draft && op != "MATMUL");
  }

  void matrices() {
    const bool apart = op_.name.ends_with("_BLOCK_SCALED");
    const int64_t depth = scale_block_size * between(1, 3);
    const int64_t columns = one_of({1, 7, 16, 33, 70});
    Shape a{between(1, 3), one_of({1, 2, 7, 13, 40}), depth};
    Shape b{chance() ? 1 : a[0], columns, depth};
    if (!apart && chance()) a.insert(a.begin() + 1, 1);
    if (!apart && chance()) b.insert(b.begin(), {2, 1});
    if (op_.name == "MATMUL") std::swap(b.back(), b.end()[-2]);
    add_factor(0, a);
    add_factor(1, b);
    finish({});
  }

  void convolution() {
    Shape input{between(1, 2)};
    Shape weight{one_of({1, 9, 16, 35})};
    Ints pad, stride, dilation;
    for (int i = 0; i < 2; ++i) {
      WindowAxis axis;
      do
        axis = {between(1, 6), between(1, 3), between(1, 2),
                between(1, 2), between(0, 2), between(0, 2)};
      while (axis.travel() < 0 || axis.travel() % axis.stride != 0);
      input.push_back(axis.input);
      weight.push_back(axis.kernel);
      pad.insert(pad.end(), {axis.pad_before, axis.pad_after});
      stride.push_back(axis.stride);
      dilation.push_back(axis.dilation);
    }
    input.push_back(scale_block_size * between(1, 2));
    weight.push_back(input.back());
    add_factor(0, input);
    add_factor(1, weight);
    add(tensor(type_of("out_t"), {weight[0]}));
    if (op_.name == "CONV2D") {
      return finish({{"pad", pad},
                     {"stride", stride},
                     {"dilation", dilation},
                     {"acc_type", schema_name(type_of("acc_t"))}});
    }
    for (const Ints& list : {pad, stride, dilation}) {
      operands_.push_back(main_.constant(shape({list.begin(), list.end()})));
    }
    finish({});
  }

 private:
  DType type_of(std::string_view variable) const {
    return row_
        ->types[std::ranges::find(op_.type_variables, variable) - op_.type_variables.begin()];
  }

  void add(const Tensor& value) {
    operands_.push_back(operands_.empty() || chance(5) ? main_.input(value)
                                                       : main_.constant(value));
  }

  // Now and then some codes are anything at all, and so are some scales.
  void add_factor(size_t which, const Shape& size) {
    const bool apart = op_.name.ends_with("_BLOCK_SCALED");
    const DType dtype = type_of(op_.inputs[apart ? 2 * which : which].type);
    Tensor factor = tensor(apart ? block_scaled_type(dtype) : dtype, size);
    for (Tensor part : {factor.values(), factor.scales()}) {
      for (int64_t i = part.has_data() && chance(3) ? between(1, 5) : 0; i > 0; --i) {
        const int bits = std::min(info(part.dtype()).bits, 8);
        part.data<uint8_t>()[between(0, part.type().bytes() - 1)] = between(0, (1 << bits) - 1);
      }
    }
    add(apart ? factor.values() : factor);
    if (apart) add(factor.scales());
  }

  void finish(AttributeMap attributes) {
    while (operands_.size() < op_.inputs.size())
      add(vector(type_of(op_.inputs[operands_.size()].type), {0}));
    attributes["block_size"] = "BLOCK_SIZE_32";
    main_.output(
        main_.append(std::string(op_.name), operands_, {type_of("out_t"), {}, true}, attributes));
    CHECK(check_paths_agree(main_.build(), main_.samples()));
  }

  const Declaration& op_;
  const TypeRow* row_ = nullptr;
  Builder main_ = Builder::unchecked(newest_version);
  Symbols operands_;
};

TEST_CASE("the draft's products") {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    INFO("seed ", seed);
    for (const char* op : {"MATMUL", "MATMUL_T", "MATMUL_T_BLOCK_SCALED"})
      DraftProduct(seed, op).matrices();
    for (const char* op : {"CONV2D", "CONV2D_BLOCK_SCALED"}) DraftProduct(seed, op).convolution();
  }
}

}  // namespace
}  // namespace assay::testing
