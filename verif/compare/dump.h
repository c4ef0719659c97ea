// Reads tensors that were captured on a device.
#pragma once

#include "verif/compare/trace.h"
#include "verif/descriptor/descriptor.h"

namespace assay {

// Throws if the folder holds no tensor that the graph computes, or one of another type or shape.
// Files that belong to no tensor are mentioned in `notes`.
Values read_dump(const Trace& trace, const Path& folder, const std::vector<NamedFile>& more,
                 std::vector<std::string>& notes);

}  // namespace assay
