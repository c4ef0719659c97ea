// assay inspect. It does not validate, so that it can show what is in a faulty graph too.
#include <fmt/format.h>

#include <map>

#include "builder/hash.h"
#include "cli/commands/model.h"
#include "cli/json.h"
#include "runtime/variables.h"

namespace assay::cli {
namespace {

struct Listed {
  std::string name;
  TensorType type;
  bool is_unsigned = false;
  std::vector<std::string> aliases;
};
using Tensors = std::vector<Listed>;

Json describe_tensor(const Listed& tensor) {
  Json json = to_json(tensor.name, tensor.type);
  if (tensor.is_unsigned) json["unsigned"] = true;
  if (!tensor.aliases.empty()) json["aliases"] = tensor.aliases;
  return json;
}

std::string to_line(const Listed& tensor) {
  return printable(fmt::format("{}  {}{}{}{}", tensor.name, tensor.is_unsigned ? "u" : "",
                               to_string(tensor.type), tensor.aliases.empty() ? "" : "  also ",
                               fmt::join(tensor.aliases, ", ")));
}

Tensors typed(const Block& block, const std::vector<std::string>& names, const Aliases& aliases) {
  Tensors tensors;
  for (const TensorDeclaration* declaration : block.find(names)) {
    tensors.push_back({names[tensors.size()],
                       declaration != nullptr ? declaration->type : TensorType{.unranked = true},
                       declaration != nullptr && declaration->is_unsigned});
  }
  for (const auto& [alias, position] : aliases) tensors[position].aliases.push_back(alias);
  return tensors;
}

Json describe_attribute(const AttributeValue& value) {
  return std::visit(
      []<class T>(const T& held) -> Json {
        if constexpr (std::same_as<T, Bytes>) {
          return std::vector<uint8_t>(held.text().begin(), held.text().end());
        } else {
          return held;
        }
      },
      value);
}

Json operators_of(const Block& block) {
  Json list = Json::array();
  for (const Operator& op : block.operators) {
    Json entry{{"block", block.name},    {"index", list.size()},  {"operator", op.op},
               {"inputs", op.inputs},    {"outputs", op.outputs}, {"attributes", Json::object()},
               {"location", op.location}};
    for (const auto& [name, value] : op.attributes)
      entry["attributes"][name] = describe_attribute(value);
    list.push_back(std::move(entry));
  }
  return list;
}

void print_operators(const Block& block) {
  std::map<std::string_view, std::string> types;
  for (const TensorDeclaration& tensor : block.tensors) types[tensor.name] = to_string(tensor.type);
  fmt::print("\nblock \"{}\"\n", printable(block.name));
  for (size_t i = 0; i < block.operators.size(); ++i) {
    const Operator& op = block.operators[i];
    std::string line = fmt::format("{:5} {}({})", i, op.op, fmt::join(op.inputs, ", "));
    for (const auto& [name, value] : op.attributes) {
      line += fmt::format(
          " {}={}", name,
          describe_attribute(value).dump(-1, ' ', false, Json::error_handler_t::replace));
    }
    line += " ->";
    for (const std::string& output : op.outputs)
      line += fmt::format(" {} {}", output, types[output]);
    fmt::print("{}\n", printable(line));
  }
}

}  // namespace

Status inspect(const InspectArguments& arguments) {
  const Graph graph = load_graph(describe_model(arguments.model), arguments);
  const Block& entry = graph.entry();
  const Variables variables(graph);
  Tensors state;
  for (const std::string& name : variables.names()) {
    state.push_back({name, variables[state.size()].type()});
  }
  const std::array<std::pair<std::string, Tensors>, 3> groups{
      {{"inputs", typed(entry, entry.inputs, graph.input_aliases)},
       {"outputs", typed(entry, entry.outputs, graph.output_aliases)},
       {"variables", state}}};

  std::map<std::string, size_t> counts;
  size_t constant_bytes = 0;
  for (const Block& block : graph.blocks) {
    for (const Operator& op : block.operators) ++counts[op.op];
    for (const TensorDeclaration& tensor : block.tensors) constant_bytes += tensor.data.size();
  }

  if (arguments.json) {
    Json report = json_report(Status::Valid);
    report["version"] = to_string(graph.version);
    report["hash"] = structural_hash(graph);
    for (const auto& [title, tensors] : groups) {
      report[title] = Json::array();
      for (const Listed& tensor : tensors) report[title].push_back(describe_tensor(tensor));
    }
    report["blocks"] = graph.blocks.size();
    report["constant_bytes"] = constant_bytes;
    report["operator_counts"] = counts;
    report["operators"] = Json::array();
    for (const Block& block : graph.blocks) {
      for (Json& op : operators_of(block)) report["operators"].push_back(std::move(op));
    }
    print(report);
    return Status::Valid;
  }

  fmt::print("TOSA {}, {} block{}, {} bytes of constants\n", to_string(graph.version),
             graph.blocks.size(), graph.blocks.size() == 1 ? "" : "s", constant_bytes);
  fmt::print("hash {}\n", structural_hash(graph));
  for (const auto& [title, tensors] : groups) {
    if (!tensors.empty()) fmt::print("{}\n", title);
    for (const Listed& tensor : tensors) fmt::print("  {}\n", to_line(tensor));
  }
  fmt::print("operators\n");
  for (const auto& [op, count] : counts) fmt::print("  {:5} {}\n", count, op);
  for (const Block& block : graph.blocks) {
    if (arguments.list_operators) print_operators(block);
  }
  return Status::Valid;
}

}  // namespace assay::cli
