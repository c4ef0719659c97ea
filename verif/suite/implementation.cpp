#include "verif/suite/implementation.h"

#include "io/formats.h"

namespace assay {

Implementation assay_itself(const Fault* fault) {
  const auto run = [fault](Examiner& examiner) -> Response {
    try {
      Planted planted(fault, examiner.graph(), examiner.options());
      const std::vector<Tensor> outputs = planted.session().run(examiner.inputs());
      Response response;
      for (size_t i = 0; i < examiner.outputs().size(); ++i) {
        response.outputs.push_back(outputs[examiner.position_in_graph(i)]);
      }
      return response;
    } catch (const Error& error) {
      return {error.diagnostic().status, {}, error.what()};
    }
  };
  return {fault != nullptr ? fmt::format("Assay with {}", fault->name) : "Assay", true, run};
}

Implementation vendor(const std::string& command, double timeout_seconds,
                      const std::atomic<bool>& cancelled) {
  const auto run = [program =
                        VendorCommand(command, timeout_seconds, cancelled)](Examiner& examiner) {
    const Status expected = examiner.test().status();
    const Path source = examiner.test().descriptor().graph_path();
    VendorCommand::Request request{
        .graph = examiner.graph(),
        .tosa = source.extension() == ".tosa" ? read_file(source) : Bytes(),
        .outputs = examiner.outputs()};
    try {
      request.inputs = examiner.inputs();
    } catch (const Error&) {
      // An illegal graph may have inputs that no tensor can match.
      if (expected != Status::Illegal) throw;
    }
    for (size_t i = 0; expected == Status::Valid && i < request.outputs.size(); ++i)
      request.types.push_back(examiner.type_of(i));
    return program.run(request);
  };
  return {command, false, run};
}

}  // namespace assay
