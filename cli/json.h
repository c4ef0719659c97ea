// What the commands print with --json.
#pragma once

#include <nlohmann/json.hpp>

#include "core/diagnostic.h"
#include "core/shape.h"

namespace assay::cli {

using Json = nlohmann::ordered_json;

// An object that starts with the format's version and the status.
Json json_report(Status status);

Json to_json(const Diagnostic& diagnostic);
Json to_json(const OperatorLabel& label);
Json to_json(const std::string& name, const TensorType& type);

// Ends in a newline.
std::string to_text(const Json& json);
void print(const Json& json);

}  // namespace assay::cli
