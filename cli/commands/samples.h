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
  std::vector<Tensor> shared;  // by input; without elements unless every sample has it
  std::vector<Sample> each;    // empty for a single evaluation
  std::vector<NamedFile> files;
};

// From -i and then, unless they are to be random, from the descriptor.
Samples find_samples(const Session& session, const Descriptor& descriptor,
                     const RunArguments& arguments);

// All the graph's inputs, for a sample or, if there are none, for an empty one. Plans for them too.
std::vector<Tensor> inputs_of(Session& session, const Samples& samples, const Sample& sample,
                              const RunArguments& arguments);

// Adds the sample's name to any failure of `work`.
void naming_sample(const Sample& sample, FunctionRef<void()> work);

}  // namespace assay::cli
