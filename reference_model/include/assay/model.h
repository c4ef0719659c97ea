// A graph that is loaded once and run many times.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/graph.h"
#include "core/options.h"
#include "core/tensor.h"

namespace assay {

struct NamedTensor {
  std::string name;
  Tensor value;
};

// Any number of threads may use a Model at once, and so may the child of a fork. Every failure is
// an Error.
class Model {
 public:
  // Throws the graph's decisive violation, unless finding it must wait for the inputs' shapes.
  explicit Model(Graph graph, const Options& options = {});

  // A .tosa file, a JSON graph or MLIR text. The file is not needed afterwards.
  static Model load(const std::filesystem::path& path, const Options& options = {});

  Model(Model&& other) noexcept;
  Model& operator=(Model&& other) noexcept;
  ~Model();

  // The extension chooses the format: .tosa, .json or .mlir.
  void save(const std::filesystem::path& path) const;

  const Graph& graph() const;
  const Options& options() const;
  const std::vector<TensorDeclaration>& inputs() const;
  const std::vector<TensorDeclaration>& outputs() const;

  // Inputs and outputs are in the graph's order. The outputs belong to the caller.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs);

  // The same, but an output that already has elements is written in place.
  void run_into(std::span<const Tensor> inputs, std::span<Tensor> outputs);

  // The last value of each computed tensor, or of those named, in the order of evaluation.
  // The variables keep their values.
  std::vector<NamedTensor> intermediates(const std::vector<Tensor>& inputs,
                                         const std::vector<std::string>& names = {}) const;

  // Runs of a graph with variables take turns, and one that fails changes none of them.
  const std::vector<std::string>& variable_names() const;
  Tensor variable(const std::string& name) const;  // It has no elements until it has a value.
  const TensorType& variable_type(const std::string& name) const;
  void set_variable(const std::string& name, const Tensor& value);
  void reset_variables();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// These take a .tosa file, a JSON graph or MLIR text. The graph has not been validated.
Graph load_graph(const std::filesystem::path& path);
Graph graph_from_bytes(const Bytes& contents);

// A .npy, .npz or raw .bin file, which must hold a value of `type`.
Tensor load_tensor(const std::filesystem::path& path, const TensorType& type);
void save_tensor(const std::filesystem::path& path, const Tensor& tensor);  // as .npy

}  // namespace assay
