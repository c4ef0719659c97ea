// Small graphs for tests.
#pragma once

#include "builder/block_builder.h"
#include "testing/support.h"

namespace assay::testing {

using TestBlock = BlockBuilder;

}  // namespace assay::testing
