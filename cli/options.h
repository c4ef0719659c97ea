// The options that several commands of `assay` have.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <memory>

#include "cli/commands/commands.h"

namespace assay::cli {

// Each command adds itself, and the one that the user chose sets `action`.
struct CommandLine {
  CLI::App app{"Assay runs TOSA graphs exactly, and explains what is wrong with them.", "assay"};
  std::function<Status()> action;

  // `command` gets the arguments that the options have filled in.
  template <class Arguments>
  std::pair<CLI::App&, Arguments&> add(const std::string& name, const std::string& description,
                                       Status (*command)(const Arguments&)) {
    const auto arguments = std::make_shared<Arguments>();
    CLI::App& options = *app.add_subcommand(name, description);
    options.callback([this, arguments, command] { action = [=] { return command(*arguments); }; });
    return {options, *arguments};
  }
};

CLI::Validator at_least(int64_t least);

void add_version(CLI::App& command, std::optional<Version>& version, const std::string& help);
// MODEL, --json, --shape, --tosa-version and the limits.
void add_model_options(CLI::App& command, ModelArguments& model);
// --max-memory, --max-iterations and --custom-ops: every command that may run a graph has them.
void add_limits(CLI::App& command, Options& options);
void add_level(CLI::App& command, Options& options);
// --threads, --isa and --plain.
void add_engine_options(CLI::App& command, Options& options);

}  // namespace assay::cli
