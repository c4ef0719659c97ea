// compare against vendors that drift, fuse, or are limited, on chains of operators.
#include <bit>

#include "testing/support.h"
#include "verif/compare/compare.h"
#include "verif/report/results.h"
#include "verif/tests/generated.h"

namespace assay::testing {
namespace {

// Each operator reads the one before it. Its result is named after its position, as in "t3".
Specimen chain(const std::vector<std::string>& operators, const Tensor& input) {
  Block block{.name = "main", .region = "main", .tensors{{"x", input.type()}}, .inputs{"x"}};
  for (const std::string& op : operators) {
    const std::string from = block.tensors.back().name;
    const std::string name = fmt::format("t{}", block.operators.size());
    block.tensors.push_back({name, {op == "CAST" ? int32 : input.dtype(), input.shape()}});
    block.operators.push_back({op, {from}, {name}});
    if (op == "ADD" || op == "SUB") block.operators.back().inputs.emplace_back("x");
  }
  block.outputs = {block.tensors.back().name};
  return {{.blocks{block}}, {input}};
}

Specimen integer_chain(size_t length, size_t position, const std::vector<std::string>& special) {
  std::vector<std::string> operators(length, "ADD");
  std::ranges::copy(special, operators.begin() + position);
  return chain(operators, Random(1).tensor(int32, {4, 50}, -99, 99));
}

// Assay, but `change` alters each result of the operators that `applies` picks.
Vendor altering(const std::function<bool(const Block&, const Operator&)>& applies,
                const std::function<double(double)>& change) {
  struct Alterer : Observer {
    std::function<bool(const Operator&)> applies;
    std::function<double(double)> change;

    bool substitutes(const Operator& op) const override { return applies(op); }
    void substitute(const Operator& op, const Call& call) override {
      FaultyCall(op, call).evaluate();
      FaultyCall::edit(call.output(), [&](double y, int64_t) { return change(y); });
    }
  };
  return [=](const Graph& graph, std::span<const Tensor> inputs) {
    Alterer alterer;
    alterer.applies = [&](const Operator& op) { return applies(graph.entry(), op); };
    alterer.change = change;
    return Response{.outputs = Session(graph, one_thread, &alterer).run(inputs)};
  };
}

auto every(const std::string& name) {
  return [=](const Block&, const Operator& op) { return op.op == name; };
}

// The last of these operators, if they stand in a row and nothing between them is an output.
auto fused(const std::vector<std::string>& names) {
  return [=](const Block& block, const Operator& op) {
    const Operator* at = &op;
    for (size_t i = names.size(); at->op == names[--i];) {
      if (i == 0) return true;
      const auto writer =
          std::ranges::find(block.operators, std::vector{at->inputs[0]}, &Operator::outputs);
      if (writer == block.operators.end() || std::ranges::count(block.outputs, at->inputs[0]) > 0)
        break;
      at = &*writer;
    }
    return false;
  };
}

double plus_one(double y) { return y + 1; }

Comparison examined(const Specimen& specimen, const Vendor& vendor, bool all = false) {
  return compare(specimen.graph, specimen.inputs, vendor, {.options = one_thread, .all = all});
}

// Such as "ABS t3, SUB t4".
std::string groups_in(const Comparison& comparison) {
  std::string text;
  for (const Finding& finding : comparison.findings) {
    if (!text.empty()) text += "; ";
    for (const OperatorLabel& label : finding.group)
      text +=
          fmt::format("{}{} {}", &label == finding.group.data() ? "" : ", ", label.op, label.name);
  }
  return text;
}

TEST_CASE("a fusion fault is found wherever it lies, though the outputs hide it") {
  for (size_t position = 0; position < 18; ++position) {
    Specimen specimen = integer_chain(24, position, {"ABS", "SUB", "BITWISE_NOT"});
    // The very next operator subtracts the wrong result from itself.
    Operator& next = specimen.graph.blocks[0].operators[position + 3];
    next = {"SUB", {next.inputs[0], next.inputs[0]}, next.outputs};
    const Comparison comparison =
        examined(specimen, altering(fused({"ABS", "SUB", "BITWISE_NOT"}), plus_one));
    CHECK(comparison.outputs == Comparison::Identical);
    CHECK(groups_in(comparison) ==
          fmt::format("ABS t{}, SUB t{}, BITWISE_NOT t{}", position, position + 1, position + 2));
    CHECK(comparison.findings.at(0).causes.empty());
    CHECK(comparison.runs.size() <= 15);
  }
}

TEST_CASE("vendor runs grow with the logarithm of the graph") {
  const Vendor crashing = [](const Graph& graph, std::span<const Tensor> inputs) {
    if (std::ranges::count(graph.entry().operators, "ABS", &Operator::op) > 0)
      return Response{Status::Unusable};
    return assay_as_vendor(nullptr, one_thread)(graph, inputs);
  };
  for (const size_t length : {16, 256, 2048}) {
    const Specimen specimen = integer_chain(length, length * 2 / 3, {"ABS"});
    const Comparison comparison =
        compare(specimen.graph, specimen.inputs, crashing, {.options = one_thread, .runs = 0});
    CHECK(groups_in(comparison) == fmt::format("ABS t{}", length * 2 / 3));
    CHECK(comparison.runs.size() <= std::bit_width(length) + 4);
  }
}

TEST_CASE("every faulty operator is listed, and none that only inherits an error") {
  const Specimen specimen =
      integer_chain(12, 2, {"ABS", "ADD", "SUB", "ADD", "ABS", "ADD", "BITWISE_NOT", "SUB"});
  const auto applies = [](const Block& block, const Operator& op) {
    return op.op == "ABS" || fused({"BITWISE_NOT", "SUB"})(block, op);
  };
  CHECK(groups_in(examined(specimen, altering(applies, plus_one))) == "ABS t2");
  CHECK(groups_in(examined(specimen, altering(applies, plus_one), true)) ==
        "ABS t2; ABS t6; BITWISE_NOT t8, SUB t9");
}

TEST_CASE("a vendor that takes only a few outputs is not blamed for that, and is still examined") {
  const auto limited = [](const Vendor& vendor) -> Vendor {
    return [=](const Graph& graph, std::span<const Tensor> inputs) {
      return graph.entry().outputs.size() > 3 ? Response{Status::Illegal} : vendor(graph, inputs);
    };
  };
  const Specimen specimen = integer_chain(40, 29, {"ABS"});
  const Comparison right = examined(specimen, limited(assay_as_vendor(nullptr, one_thread)));
  CHECK(right.findings.empty());
  CHECK(!right.notes.empty());
  CHECK(groups_in(examined(specimen, limited(altering(every("ABS"), plus_one)))) == "ABS t29");
}

TEST_CASE("outputs of the wrong number or type are a failure of the vendor") {
  const Specimen specimen = integer_chain(3, 0, {});
  for (const size_t count : {0, 1}) {
    const Comparison comparison = examined(specimen, [=](const Graph&, std::span<const Tensor>) {
      return Response{.outputs = std::vector(count, tensor(int8, {2}))};
    });
    CHECK(comparison.findings.at(0).failure.kind == Failure::NoOutput);
  }
}

TEST_CASE("a cause is named though the vendor's right elements differ legally") {
  // SIN(0.0003) is lost by the fault, and SIN(1) may have any last bit.
  const Specimen specimen = chain({"SIN"}, vector(fp32, {0.0003F, 1}));
  const Fault& fault = find_fault("sin-coarse-near-zero");
  const Vendor vendor = [&](const Graph& graph, std::span<const Tensor> inputs) {
    Response response = assay_as_vendor(&fault, one_thread)(graph, inputs);
    FaultyCall::edit(response.outputs[0],
                     [](double y, int64_t) { return y > 0.5 ? y + 0x1p-23 : y; });
    return response;
  };
  CHECK((examined(specimen, vendor).findings.at(0).causes == std::vector{&fault}));
}

Specimen float_chain() {
  return chain({"ADD", "SIN", "ADD", "TANH", "EXP", "ADD", "SIN", "EXP", "EXP", "EXP", "CAST"},
               Random(2).tensor(fp32, {2000}, -3, 3));
}

TEST_CASE("floating-point drift within the specification's bounds is no fault") {
  // SIN may be off by 2^-11 of its input, which is thousands of ULP. The EXPs then magnify that.
  const Vendor coarse = altering(every("SIN"), [](double y) { return y * (1 + 0x1p-13); });
  const Vendor fusing = [](const Graph& graph, std::span<const Tensor> inputs) {
    Response response{.outputs = Session(graph, {.threads = 1, .precise = true}).run(inputs)};
    for (Tensor& output : response.outputs)
      output = output.dtype() == fp64 ? output.converted(fp32) : output;
    return response;
  };
  const Vendor drifting_when_fused =
      altering(fused({"ADD", "SIN"}), [](double y) { return y * (1 + 0x1p-13); });
  for (const Vendor& vendor : {coarse, fusing, drifting_when_fused}) {
    const Comparison comparison = examined(float_chain(), vendor, true);
    INFO(comparison_text(comparison, nullptr));
    CHECK(comparison.findings.empty());
  }
}

TEST_CASE("a floating-point error beyond the bounds is a fault, alone or fused") {
  const auto slightly = [](double y) { return y * (1 + 0x1p-13); };
  CHECK(groups_in(examined(float_chain(), altering(every("TANH"), slightly))) == "TANH t3");
  CHECK(groups_in(examined(float_chain(), altering(fused({"TANH", "EXP"}), slightly))) ==
        "TANH t3, EXP t4");
}

}  // namespace
}  // namespace assay::testing
