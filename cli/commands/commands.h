// The commands of `assay`, with their command lines already parsed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/context.h"
#include "core/diagnostic.h"
#include "core/graph.h"

namespace assay::cli {

struct ModelArguments {
  std::string model;
  std::vector<std::string> shapes;  // NAME=1,224,224,3
  Options options;
  bool json = false;
  std::optional<Version> version;
};

struct RunArguments : ModelArguments {
  std::vector<std::string> inputs;  // [NAME=]FILE
  std::optional<uint64_t> seed;
  std::string output_directory;
  std::string dump_directory;
  std::string variable_directory;
  int repeat = 1;
  bool profile = false;
};

struct CheckArguments : ModelArguments {
  std::string target;
};

struct InspectArguments : ModelArguments {
  bool list_operators = false;
};

struct ConvertArguments : ModelArguments {
  std::string output;
};

struct OpsArguments {
  std::string name;
  bool json = false;
  bool markdown = false;
};

Status run(const RunArguments& arguments);
Status check(const CheckArguments& arguments);
Status inspect(const InspectArguments& arguments);
Status convert(const ConvertArguments& arguments);
Status ops(const OpsArguments& arguments);

void print_failure_as_json(const Diagnostic& failure);

}  // namespace assay::cli
