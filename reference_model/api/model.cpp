#include "assay/model.h"

#include <algorithm>
#include <map>
#include <set>

#include "api/elements.h"
#include "api/session_pool.h"
#include "io/formats.h"
#include "io/npy.h"

namespace assay {
namespace {

void check_inputs(std::span<const Tensor> inputs, const std::vector<TensorDeclaration>& declared) {
  for (size_t i = 0; i < std::min(inputs.size(), declared.size()); ++i) {
    check_elements(inputs[i], role_of("input", declared[i].name));
  }
}

bool overlap(const Tensor& a, const Tensor& b) {
  constexpr std::less<> before;
  return a.has_data() && b.has_data() && before(a.data(), b.data() + b.type().bytes()) &&
         before(b.data(), a.data() + a.type().bytes());
}

class Collector final : public Observer {
 public:
  explicit Collector(const std::vector<std::string>& names) : names_(names.begin(), names.end()) {}

  bool wants(const std::string& tensor) const override {
    return names_.empty() || names_.contains(tensor);
  }

  void computed(const OperatorLabel& /*by*/, const std::string& tensor,
                const Tensor& value) override {
    const auto [position, is_new] = positions_.try_emplace(tensor, tensors.size());
    if (is_new) tensors.push_back({tensor});
    tensors[position->second].value = value.clone();
  }

  std::vector<NamedTensor> tensors;

 private:
  std::set<std::string> names_;
  std::map<std::string, size_t> positions_;
};

void require_computed(const Graph& graph, const std::vector<std::string>& names) {
  std::set<std::string> computed;
  for (const Block& block : graph.blocks) {
    for (const Operator& op : block.operators) {
      if (!op.op.starts_with("CONST")) computed.insert(op.outputs.begin(), op.outputs.end());
    }
  }
  for (const std::string& name : names) {
    if (computed.contains(name)) continue;
    throw unknown_name(name, std::vector(computed.begin(), computed.end()), "computed tensor",
                       graph.file);
  }
}

}  // namespace

struct Model::State {
  State(Graph graph, const Options& options) : pool(std::move(graph), options) {}

  size_t variable_index(const std::string& name) const {
    if (const auto index = pool.initial_variables().find(name)) return *index;
    throw unknown_name(name, pool.initial_variables().names(), "variable", pool.graph().file);
  }

  SessionPool pool;
  const Block& entry = pool.graph().entry();
  std::vector<TensorDeclaration> inputs = declarations_of(entry, entry.inputs);
  std::vector<TensorDeclaration> outputs = declarations_of(entry, entry.outputs);
};

Model::Model(Graph graph, const Options& options) {
  if (graph.blocks.empty()) throw unusable(graph.file, "the graph has no blocks");
  state_ = std::make_unique<State>(std::move(graph), options);
}

Model Model::load(const Path& path, const Options& options) {
  return Model(load_graph(path), options);
}

Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

void Model::save(const Path& path) const {
  OutputFiles files;
  write_graph(files, path, graph());
  files.commit();
}

const Graph& Model::graph() const { return state_->pool.graph(); }
const Options& Model::options() const { return state_->pool.options(); }
const std::vector<TensorDeclaration>& Model::inputs() const { return state_->inputs; }
const std::vector<TensorDeclaration>& Model::outputs() const { return state_->outputs; }

std::vector<Tensor> Model::run(const std::vector<Tensor>& inputs) {
  std::vector<Tensor> results(outputs().size());
  run_into(inputs, results);
  return results;
}

void Model::run_into(std::span<const Tensor> inputs, std::span<Tensor> outputs) {
  check_inputs(inputs, state_->inputs);
  std::vector<Tensor> apart;  // the inputs, if an output would overwrite one
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!outputs[i].has_data()) continue;
    const auto overlaps = [&](const Tensor& other) { return overlap(outputs[i], other); };
    if (std::ranges::any_of(outputs.first(i), overlaps)) {
      throw unusable(graph().file, "output {} overlaps an earlier one", i);
    }
    for (size_t k = 0; k < inputs.size(); ++k) {
      if (!overlaps(inputs[k])) continue;
      if (apart.empty()) apart.assign(inputs.begin(), inputs.end());
      apart[k] = inputs[k].clone();
    }
  }
  state_->pool.with_session(
      [&](Session& session) { session.run_into(apart.empty() ? inputs : apart, outputs); });
}

std::vector<NamedTensor> Model::intermediates(const std::vector<Tensor>& inputs,
                                              const std::vector<std::string>& names) const {
  check_inputs(inputs, state_->inputs);
  require_computed(graph(), names);
  Collector collector(names);
  Session session(graph(), options(), &collector);
  session.variables().restore(state_->pool.variables());
  session.run(inputs);
  return std::move(collector.tensors);
}

const std::vector<std::string>& Model::variable_names() const {
  return state_->pool.initial_variables().names();
}

Tensor Model::variable(const std::string& name) const {
  const Tensor value = state_->pool.variables()[state_->variable_index(name)];
  return value.has_data() ? value.clone() : value;
}

const TensorType& Model::variable_type(const std::string& name) const {
  return state_->pool.initial_variables().type(state_->variable_index(name));
}

void Model::set_variable(const std::string& name, const Tensor& value) {
  if (value.type() != variable_type(name)) {
    throw unusable(graph().file, "variable \"{}\" must be {}, but is {}", name,
                   to_string(variable_type(name)), to_string(value.type()));
  }
  check_elements(value, role_of("variable", name));
  const size_t index = state_->variable_index(name);
  const Tensor own = (options().precise ? value.widened() : value).clone();
  state_->pool.change_variables([&](Variables& variables) { variables[index] = own; });
}

void Model::reset_variables() {
  state_->pool.change_variables(
      [&](Variables& variables) { variables.restore(state_->pool.initial_variables()); });
}

// A model can outlive its file's contents, so it keeps a copy rather than the mapping.
Graph load_graph(const Path& path) {
  return parse_graph(Bytes(std::string(read_file(path).text())), path);
}

Graph graph_from_bytes(const Bytes& contents) {
  if (contents.empty()) throw unusable("", "the graph is empty");
  return parse_graph(contents, "<bytes>");
}

Tensor load_tensor(const Path& path, const TensorType& type) {
  return read_tensor(path, type, "the tensor").clone();
}

void save_tensor(const Path& path, const Tensor& tensor) {
  check_elements(tensor, "the tensor");
  OutputFiles files;
  write_npy(files, path, tensor);
  files.commit();
}

}  // namespace assay
