// Makes errors, and the text in them.
#pragma once

#include <fmt/core.h>

#include <span>

#include "core/error.h"

namespace assay {

// `file` may be empty.
Error file_error(Status status, std::string file, std::string message);

template <class... Args>
Error unusable(std::string file, fmt::format_string<Args...> message, Args&&... args) {
  return file_error(Status::Unusable, std::move(file),
                    fmt::format(message, std::forward<Args>(args)...));
}

// `kind` is such as "input". The message lists the names that the graph has.
Error unknown_name(const std::string& name, std::span<const std::string> names,
                   std::string_view kind, const std::string& file);

// Users' text with its control characters spelled out, so that it cannot drive a terminal.
std::string printable(std::string_view text);

}  // namespace assay
