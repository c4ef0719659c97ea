// The commands that judge other implementations.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands/commands.h"
#include "ops/needs.h"

namespace assay::cli {

struct CommandLine;
void add_verification_commands(CommandLine& line);

struct VerifyArguments {
  std::string test;
  std::vector<std::string> results;  // [NAME=]FILE, or a folder
  Options options;
  bool json = false;
};

// The part of TOSA that a suite is for.
struct Scope {
  std::vector<std::string> profiles;
  std::vector<std::string> extensions;
  std::vector<std::string> operators;

  Features device(const Version& version = newest_version) const;
  std::vector<std::string> operator_names() const;  // in upper case
};

struct GenerateArguments : Scope {
  std::string folder;
  uint64_t seed = 0;
  int threads = 0;
  bool json = false;
  std::optional<Version> version;
};

struct SuiteArguments : Scope {
  std::string folder;
  std::string vendor;
  std::string fault;
  std::vector<std::string> filters;
  std::string shard = "1/1";
  double timeout = 60;
  std::string journal;
  bool resume = false;
  std::string junit;
  std::string html;
  Options options;
  bool json = false;
};

struct CatalogueArguments {
  std::string suite;
  bool json = false;
};

struct CompareArguments : RunArguments {
  std::string vendor;
  std::string dump;
  std::string fault;
  double timeout = 60;
  bool all = false;
  size_t runs = 15;
};

struct ExplainArguments : RunArguments {
  std::string element;
  bool every_term = false;
};

struct PlantArguments {
  std::string fault;
  std::string test;
  std::string folder;
  Options options;
  bool json = false;
};

Status golden(const RunArguments& arguments);
Status verify(const VerifyArguments& arguments);
Status generate(const GenerateArguments& arguments);
Status suite(const SuiteArguments& arguments);
Status catalogue(const CatalogueArguments& arguments);
Status compare(const CompareArguments& arguments);
Status explain(const ExplainArguments& arguments);
Status plant(const PlantArguments& arguments);

}  // namespace assay::cli
