// The commands of `assay`, with their command lines already parsed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/context.h"
#include "core/diagnostic.h"

namespace assay::cli {

struct ModelArguments {
  std::string model;
  std::vector<std::string> shapes;  // NAME=1,224,224,3
  Options options;
  bool json = false;
};

struct RunArguments {
  std::vector<std::string> inputs;  // [NAME=]FILE
  std::optional<uint64_t> seed;
  std::string output_directory;
  std::string dump_directory;
  std::string variable_directory;
  int repeat = 1;
  bool profile = false;
};

Status run(const ModelArguments& model, const RunArguments& arguments);
Status check(const ModelArguments& model, const std::string& target);
Status inspect(const ModelArguments& model, bool list_operators);

enum class OpsFormat : uint8_t { Text, Json, Markdown };
Status ops(const std::string& name, OpsFormat format);

void print_failure_as_json(const Diagnostic& failure);

}  // namespace assay::cli
