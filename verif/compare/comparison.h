// What comparing a vendor with the reference found.
#pragma once

#include "verif/compare/bench.h"
#include "verif/compare/pattern.h"
#include "verif/explain/explain.h"

namespace assay {

struct Reproducer {
  Specimen specimen;
  // With no vendor to run, it is what the cause gives, or what the device gave within the network.
  Failure failure;
  bool is_confirmed = false;  // The vendor ran this very graph.
  int64_t elements = 0;       // in its inputs, outputs, and the constants that are not parameters
};

// An operator that breaks the specification, or the fewest that do so together.
struct Finding {
  OperatorLabel where;  // the operator whose result is wrong
  std::string tensor;
  std::vector<OperatorLabel> group;  // all the operators, in running order
  size_t station = 0;                // in Comparison::network

  Specimen specimen;  // those operators, with their real shapes and values
  Failure failure;

  std::vector<const Fault*> causes;  // that give the vendor's bits; none if none does
  std::vector<Pattern> patterns;
  std::optional<Explanation> worst_element;
  std::optional<Reproducer> reproducer;  // only the first finding of each kind has one
};

// An operator of the entry block.
struct Station {
  enum Standing : uint8_t { Unexamined, Compliant, Faulty, Suspected };

  OperatorLabel op;
  int64_t elements = 0;              // of its first result
  std::optional<Distance> distance;  // there, of the vendor's own run, with earlier errors in it
  Standing standing = Unexamined;
};

struct Comparison {
  // What the vendor gave for the graph as it is.
  enum Outputs : uint8_t { Identical, Drifted, Wrong, Missing };

  std::string model;
  std::string vendor;
  bool is_from_dump = false;
  bool lists_all = false;

  Outputs outputs = Missing;
  std::vector<Finding> findings;  // in running order
  std::vector<Station> network;   // likewise
  int64_t inner_blocks = 0;       // that were examined as graphs of their own
  std::vector<VendorRun> runs;
  std::vector<std::string> notes;  // on what could not be examined
  double seconds = 0;              // in all

  Status status() const { return findings.empty() ? Status::Valid : Status::Different; }
  double vendor_seconds() const;
};

}  // namespace assay
