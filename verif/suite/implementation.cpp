#include "verif/suite/implementation.h"

#include <algorithm>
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
Placeholders stage(Examiner& examiner, const Path& folder, bool with_mlir) {
  const Graph& graph = examiner.graph();
  const Path source = examiner.test().descriptor().graph_path();
  Placeholders values{{"{desc}", {folder / "desc.json"}},
                      {"{tosa}", {folder / "test.tosa"}},
                      {"{mlir}", {folder / "test.mlir"}},
                      {"{out}", {folder / "out"}},
                      {"{inputs}", {}}};
  OutputFiles files;
  files.write(folder / "test.tosa",
              {(source.extension() == ".tosa" ? read_file(source) : serialise_tosa(graph)).text()});
  if (with_mlir) files.write(folder / "test.mlir", {serialise_mlir(graph).text()});

  nlohmann::json descriptor{{"tosa_file", "test.tosa"}};
  for (const char* key : {"ifm_name", "ifm_file", "ofm_name", "ofm_file"})
    descriptor[key] = nlohmann::json::array();
  std::vector<Tensor> inputs;
  try {
    inputs = examiner.inputs();
  } catch (const Error&) {
    // An illegal graph may have inputs that no tensor can match.
    if (examiner.test().status() != Status::Illegal) throw;
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string file = fmt::format("input-{}.npy", i);
    write_npy(files, folder / file, inputs[i]);
    values["{inputs}"].push_back(folder / file);
    descriptor["ifm_name"].push_back(graph.entry().inputs[i]);
    descriptor["ifm_file"].push_back(file);
  }
  for (const NamedFile& output : examiner.outputs()) {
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

Response read_outputs(Examiner& examiner, const Path& folder) {
  Response response;
  for (size_t i = 0; i < examiner.outputs().size(); ++i) {
    const Path file = examiner.result_in(folder, i);
    try {
      response.outputs.push_back(examiner.read_result(i, file));
    } catch (const Error& error) {
      return {Status::Unusable,
              {},
              fmt::format("{}: {}", file.filename().string(), error.diagnostic().message)};
    }
  }
  return response;
}

}  // namespace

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
  const bool with_mlir = command.find("{mlir}") != std::string::npos;
  const auto run = [=, words = split_command(command), &cancelled](Examiner& examiner) -> Response {
    const ScratchFolder scratch;
    const Path log = scratch.path() / "log";
    const std::vector<std::string> arguments =
        filled_in(words, stage(examiner, scratch.path(), with_mlir));
    if (arguments.empty()) throw unusable("", "the command is empty");
    const auto [kind, number] = run_process(arguments, log, timeout_seconds, cancelled);
    if (kind == ProcessEnd::Exited && number == 0) {
      return examiner.test().status() == Status::Valid
                 ? read_outputs(examiner, scratch.path() / "out")
                 : Response{};
    }
    std::string what = fmt::format("it gave no answer in {} s", timeout_seconds);
    if (kind == ProcessEnd::Exited) what = fmt::format("it exited with {}", number);
    if (kind == ProcessEnd::Signalled) what = fmt::format("it crashed ({})", strsignal(number));
    const bool rejected = kind == ProcessEnd::Exited && number == static_cast<int>(Status::Illegal);
    return {rejected ? Status::Illegal : Status::Unusable, {}, what + end_of(log)};
  };
  return {command, false, run};
}

}  // namespace assay
