// Finds the arrays that `assay run` is to evaluate: one set of inputs, or many samples.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/commands/commands.h"
#include "runtime/session.h"
#include "verif/descriptor/descriptor.h"

namespace assay::cli {

// One input's value, which is read only when it is needed.
struct Feed {
  size_t input;
  std::function<Tensor()> read;
};

struct Sample {
  std::string name;
  std::vector<Feed> feeds;
};

struct Samples {
  std::vector<Feed> shared;
  std::vector<Sample> each;  // empty for a single evaluation
  std::vector<NamedFile> files;
};

// From -i and then, unless they are to be random, from the descriptor.
Samples find_samples(const Session& session, const Descriptor& descriptor,
                     const RunArguments& arguments);

// `inputs` has a tensor for each input of the graph, and those that are fed must be without
// elements.
void read_feeds(const Session& session, const std::vector<Feed>& feeds,
                std::vector<Tensor>& inputs);

}  // namespace assay::cli
