// Another implementation of TOSA, of which nothing is asked but to run a graph.
#pragma once

#include <atomic>
#include <functional>

#include "verif/catalogue/catalogue.h"
#include "verif/descriptor/descriptor.h"

namespace assay {

struct Response {
  enum Mishap : uint8_t { Crashed, Hung, NoOutput };

  // Valid with outputs; Illegal if it rejected the graph; anything else if it failed.
  Status status = Status::Valid;
  std::vector<Tensor> outputs;
  std::string message;
  Mishap mishap = Crashed;  // how it failed
  double seconds = 0;       // that a vendor's own process took, if it has one
};

// Inputs and outputs are in the graph's order, and the graph declares their shapes. Whatever a
// vendor throws ends the work that called it, so its own failures belong in the response.
using Vendor = std::function<Response(const Graph& graph, std::span<const Tensor> inputs)>;

// `fault` may be null.
Vendor assay_as_vendor(const Fault* fault, const Options& options);

// An output's file in a vendor's folder: under its own name, or else as .bin.
Path result_file(const Path& folder, const Path& name);

// docs/verification.md describes the command's placeholders.
class VendorCommand {
 public:
  struct Request {
    const Graph& graph;
    Bytes tosa;  // the graph's file; made from the graph if empty
    std::span<const Tensor> inputs;
    std::vector<NamedFile> outputs;
    std::vector<TensorType> types;  // of the outputs; none if they are not to be read
  };

  // `cancelled` must outlive this object.
  VendorCommand(const std::string& command, double timeout_seconds,
                const std::atomic<bool>& cancelled);

  Response run(const Request& request) const;

  // As a Vendor. Throws once cancelled.
  Response operator()(const Graph& graph, std::span<const Tensor> inputs) const;

 private:
  std::vector<std::string> words_;
  bool wants_mlir_;
  double timeout_seconds_;
  const std::atomic<bool>& cancelled_;
};

}  // namespace assay
