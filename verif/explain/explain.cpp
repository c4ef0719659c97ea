#include "verif/explain/explain.h"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "core/packing.h"
#include "runtime/analysis.h"
#include "runtime/session.h"
#include "verif/explain/worksheet.h"

namespace assay {
namespace {

// The entry block's tensor outranks another's of the same name.
std::optional<std::string> tensor_named(const Graph& graph, const std::string& name) {
  if (graph.entry().find({name})[0] != nullptr) return name;
  if (const auto output = graph.find_output(name)) return graph.entry().outputs[*output];
  if (const auto input = graph.find_input(name)) return graph.entry().inputs[*input];
  const auto has_it = [&](const Block& block) { return block.find({name})[0] != nullptr; };
  return std::ranges::any_of(graph.blocks, has_it) ? std::optional(name) : std::nullopt;
}

Error no_such_tensor(const Graph& graph, const std::string& name) {
  std::vector<std::string> names;
  for (const Operator& op : graph.entry().operators) {
    if (!op.inputs.empty()) names.insert(names.end(), op.outputs.begin(), op.outputs.end());
  }
  std::stable_partition(names.begin(), names.end(), [&](const std::string& other) {
    return other.find(name) != std::string::npos;
  });
  return unknown_name(name, names, "tensor", graph.file);
}

std::string attribute_text(const AttributeValue& value, const TensorType& element) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<int64_t>(&value)) return to_string(Number(*number));
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* list = std::get_if<Shape>(&value)) return to_string(*list);
  const auto& bytes = std::get<Bytes>(value);
  if (packing_fault(element, bytes)) return fmt::format("{} bytes", bytes.size());
  return to_string(element_of(unpack(element, bytes), {}));
}

// Stops the run once the element is explained.
struct Explained {};

class Explainer final : private Observer {
 public:
  Explainer(const Graph& graph, Element element, const Options& options)
      : result_{.element = std::move(element)}, session_(graph, options, this) {}

  Explanation run(std::span<const Tensor> inputs) && {
    session_.prepare_for(inputs);
    const std::string& name = result_.element.tensor;
    is_in_entry_ = session_.graph().entry().find({name})[0] != nullptr;
    if (const auto input = session_.graph().find_input(name)) {
      start(inputs[*input], "An input of the graph");
    } else if (!explain_stored()) {
      try {
        session_.run(inputs);
        throw unusable(session_.graph().file, "with these inputs, no operator computes \"{}\"",
                       name);
      } catch (const Explained&) {
        // The rest of the graph has no bearing on it.
      }
    }
    return std::move(result_);
  }

 private:
  void start(const Tensor& tensor, std::string_view summary) {
    Shape& index = result_.element.index;
    if (index.empty() && tensor.size() == 1) index.resize(tensor.rank());
    if (!std::ranges::equal(index, tensor.shape(),
                            [](int64_t at, int64_t size) { return 0 <= at && at < size; })) {
      throw unusable(session_.graph().file, "\"{}\" is {}, so it has no element {}",
                     result_.element.tensor, to_string(tensor.type()), to_string(index));
    }
    result_.type = tensor.type();
    result_.value = element_of(tensor, index);
    result_.summary = summary;
  }

  // A constant, or a shape: its value is known before the graph runs.
  bool explain_stored() {
    for (const CheckedBlock& block : session_.analysis().blocks) {
      for (const CheckedOperator& op : block.operators) {
        for (const ValueId id : op.outputs) {
          const CheckedValue& value = block.values[id];
          if (value.name != result_.element.tensor || !value.tensor.has_data() ||
              block.is_entry != is_in_entry_)
            continue;
          start(value.tensor, op.declaration->summary);
          result_.op = block.label(op.index);
          return true;
        }
      }
    }
    return false;
  }

  bool substitutes(const Operator& op) const override {
    return !op.inputs.empty() && std::ranges::count(op.outputs, result_.element.tensor) > 0;
  }

  void substitute(const Operator& op, const Call& call) override {
    for (const CheckedBlock& block : session_.analysis().blocks) {
      for (const CheckedOperator& checked : block.operators) {
        if (&block.source->operators[checked.index] != &op) continue;
        checked.node->run(call);
        if (block.is_entry != is_in_entry_) return;
        write_down(block, checked, call);
        throw Explained();
      }
    }
  }

  void write_down(const CheckedBlock& block, const CheckedOperator& checked, const Call& call) {
    static const Explainers explainers = [] {
      Explainers all = elementwise_explainers();
      all.merge(cast_explainers());
      all.merge(sum_explainers());
      all.merge(movement_explainers());
      return all;
    }();
    const Operator& op = block.source->operators[checked.index];
    const size_t output =
        std::ranges::find(op.outputs, result_.element.tensor) - op.outputs.begin();
    start(call.output(output), checked.declaration->summary);
    result_.op = block.label(checked.index);
    for (const auto& [name, value] : op.attributes)
      result_.attributes.emplace_back(name, attribute_text(value, {call.input().dtype(), {}}));
    Worksheet sheet(op, *checked.declaration, *checked.node, checked.row, call, output, result_);
    const auto explainer = explainers.find(op.op);
    (explainer != explainers.end() ? explainer->second : explain_generally)(sheet);
  }

  Explanation result_;
  bool is_in_entry_ = false;
  Session session_;
};

}  // namespace

Element parse_element(const Graph& graph, const std::string& text) {
  const size_t bracket = text.rfind('[');
  if (bracket == std::string::npos || tensor_named(graph, text)) return {text};
  const auto malformed = [&] {
    return unusable("", R"(an element is written as TENSOR[0,3,4,12], not "{}")", text);
  };
  if (!text.ends_with(']')) throw malformed();
  Element element{text.substr(0, bracket)};
  std::istringstream list(text.substr(bracket + 1, text.size() - bracket - 2));
  for (std::string item; std::getline(list, item, ',');) {
    std::erase(item, ' ');
    const char* const end = item.data() + item.size();
    const auto [stop, error] = std::from_chars(item.data(), end, element.index.emplace_back());
    if (stop != end || error != std::errc()) throw malformed();
  }
  return element;
}

Explanation explain(const Graph& graph, std::span<const Tensor> inputs, const Element& element,
                    const Options& options) {
  const std::optional<std::string> name = tensor_named(graph, element.tensor);
  if (!name) throw no_such_tensor(graph, element.tensor);
  return Explainer(graph, {*name, element.index}, options).run(inputs);
}

}  // namespace assay
