#include "verif/suite/vendor.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "io/formats.h"
#include "io/npy.h"
#include "io/tosa_file.h"
#include "verif/suite/process.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

using Placeholders = std::map<std::string, std::vector<std::string>, std::less<>>;

// An argument with a list in it is repeated for each entry. What is put in is not searched again.
std::vector<std::string> filled_in(const std::vector<std::string>& words,
                                   const Placeholders& values) {
  std::vector<std::string> arguments;
  for (const std::string_view word : words) {
    std::vector<std::string> copies{""};
    for (size_t i = 0; i < word.size();) {
      const auto value = values.find(word.substr(i, word.find('}', i) - i + 1));
      const std::vector<std::string> parts =
          value != values.end() ? value->second : std::vector{std::string(1, word[i])};
      i += value != values.end() ? value->first.size() : 1;
      std::vector<std::string> longer;
      for (const std::string& copy : copies) {
        for (const std::string& part : parts) longer.push_back(copy + part);
      }
      copies = std::move(longer);
    }
    arguments.insert(arguments.end(), copies.begin(), copies.end());
  }
  return arguments;
}

// The vendor works on a copy, so it can neither see the goldens nor damage the suite.
Placeholders stage(const VendorCommand::Request& request, const Path& folder, bool with_mlir) {
  const Graph& graph = request.graph;
  Placeholders values{{"{desc}", {folder / "desc.json"}},
                      {"{tosa}", {folder / "test.tosa"}},
                      {"{mlir}", {folder / "test.mlir"}},
                      {"{out}", {folder / "out"}},
                      {"{inputs}", {}}};
  OutputFiles files;
  files.write(folder / "test.tosa",
              {(request.tosa.empty() ? serialise_tosa(graph) : request.tosa).text()});
  if (with_mlir) files.write(folder / "test.mlir", {serialise_mlir(graph).text()});

  nlohmann::json descriptor{{"tosa_file", "test.tosa"}};
  for (const char* key : {"ifm_name", "ifm_file", "ofm_name", "ofm_file"})
    descriptor[key] = nlohmann::json::array();
  for (size_t i = 0; i < request.inputs.size(); ++i) {
    const std::string file = fmt::format("input-{}.npy", i);
    write_npy(files, folder / file, request.inputs[i]);
    values["{inputs}"].push_back(folder / file);
    descriptor["ifm_name"].push_back(graph.entry().inputs[i]);
    descriptor["ifm_file"].push_back(file);
  }
  for (const NamedFile& output : request.outputs) {
    descriptor["ofm_name"].push_back(output.name);
    descriptor["ofm_file"].push_back(output.file.string());
    fs::create_directories((folder / "out" / output.file).parent_path());
  }
  fs::create_directories(folder / "out");
  files.write(folder / "desc.json",
              {descriptor.dump(2, ' ', false, nlohmann::json::error_handler_t::replace)});
  files.commit();
  return values;
}

std::string end_of(const Path& log) {
  constexpr std::streamoff most = 400;
  std::ifstream stream(log, std::ios::binary | std::ios::ate);
  stream.seekg(std::max<std::streamoff>(stream.tellg() - most, 0));
  std::string text;
  for (std::string word; stream >> word;) text += (text.empty() ? ": " : " ") + word;
  return text;
}

Response read_outputs(const VendorCommand::Request& request, const Path& folder) {
  Response response;
  for (size_t i = 0; i < request.types.size(); ++i) {
    const Path file = result_file(folder, request.outputs[i].file);
    try {
      response.outputs.push_back(read_tensor(
          file, request.types[i], fmt::format("output \"{}\"", request.outputs[i].name)));
    } catch (const Error& error) {
      return {Status::Unusable,
              {},
              fmt::format("{}: {}", file.filename().string(), error.diagnostic().message),
              Response::NoOutput};
    }
  }
  return response;
}

Response failure_of(const ProcessEnd& end, double timeout_seconds, const Path& log) {
  std::string what = fmt::format("it gave no answer in {} s", timeout_seconds);
  if (end.kind == ProcessEnd::Exited) what = fmt::format("it exited with {}", end.number);
  if (end.kind == ProcessEnd::Signalled)
    what = fmt::format("it crashed ({})", strsignal(end.number));
  const bool rejected =
      end.kind == ProcessEnd::Exited && end.number == static_cast<int>(Status::Illegal);
  return {rejected ? Status::Illegal : Status::Unusable,
          {},
          what + end_of(log),
          end.kind == ProcessEnd::TimedOut ? Response::Hung : Response::Crashed};
}

}  // namespace

Vendor assay_as_vendor(const Fault* fault, const Options& options) {
  return [=](const Graph& graph, std::span<const Tensor> inputs) -> Response {
    try {
      return {.outputs = Planted(fault, graph, options).session().run(inputs)};
    } catch (const Error& error) {
      return {error.diagnostic().status, {}, error.what()};
    }
  };
}

Path result_file(const Path& folder, const Path& name) {
  const Path named = folder / name;
  const Path raw = Path(named).replace_extension(".bin");
  return !fs::exists(named) && fs::exists(raw) ? raw : named;
}

VendorCommand::VendorCommand(const std::string& command, double timeout_seconds,
                             const std::atomic<bool>& cancelled)
    : words_(split_command(command)),
      wants_mlir_(command.find("{mlir}") != std::string::npos),
      timeout_seconds_(timeout_seconds),
      cancelled_(cancelled) {}

Response VendorCommand::run(const Request& request) const {
  const ScratchFolder scratch;
  const Path log = scratch.path() / "log";
  const std::vector<std::string> arguments =
      filled_in(words_, stage(request, scratch.path(), wants_mlir_));
  if (arguments.empty()) throw unusable("", "the command is empty");
  const auto start = std::chrono::steady_clock::now();
  const ProcessEnd end = run_process(arguments, log, timeout_seconds_, cancelled_);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  Response response = end.kind == ProcessEnd::Exited && end.number == 0
                          ? read_outputs(request, scratch.path() / "out")
                          : failure_of(end, timeout_seconds_, log);
  response.seconds = elapsed.count();
  return response;
}

Response VendorCommand::operator()(const Graph& graph, std::span<const Tensor> inputs) const {
  Request request{.graph = graph, .inputs = inputs};
  for (const TensorDeclaration* output : graph.entry().find(graph.entry().outputs)) {
    request.outputs.push_back({output->name, fmt::format("output-{}.npy", request.types.size())});
    request.types.push_back(output->type);
  }
  Response response = run(request);
  if (cancelled_) throw unusable("", "the run was interrupted");
  return response;
}

}  // namespace assay
