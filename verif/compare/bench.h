// Runs specimens on a vendor, judges what comes back, and keeps count.
#pragma once

#include "verif/compare/mismatch.h"
#include "verif/suite/vendor.h"

namespace assay {

// What a vendor did wrong with one specimen.
struct Failure {
  enum Kind : uint8_t { Wrong, Crash, Hang, Rejection, NoOutput };

  Kind kind;
  std::string message;               // what the vendor said, or the verdict
  std::optional<Mismatch> mismatch;  // if its results are wrong
  std::vector<Tensor> outputs;       // likewise

  bool is_proven() const { return !mismatch || !mismatch->may_be_drift; }

  // `response` has no outputs.
  static Failure of(const Response& response);
  static Failure of(Mismatch mismatch, std::vector<Tensor> outputs);
};

// Such as "crash".
std::string_view name_of(Failure::Kind kind);

struct VendorRun {
  std::string purpose;
  size_t operators = 0;  // that are not constants
  std::string outcome;
  double seconds = 0;
};

size_t computing_operators(const Graph& graph);

class Bench {
 public:
  // `announce`, if set, hears the number and purpose of each run before it starts.
  using Announcer = std::function<void(size_t run, const std::string& purpose)>;
  Bench(Vendor vendor, Options options, Announcer announce = nullptr)
      : vendor_(std::move(vendor)), options_(std::move(options)), announce_(std::move(announce)) {}

  const Options& options() const { return options_; }
  const std::vector<VendorRun>& runs() const { return runs_; }
  bool has_answered() const { return has_answered_; }  // for any graph

  // If the status is Valid, the outputs have the graph's types.
  Response run(const Specimen& specimen, const std::string& purpose);

  // Says what came of the last run, once the caller has judged it.
  void note_outcome(std::string outcome) { runs_.back().outcome = std::move(outcome); }

  // Judges the response of the last run.
  std::optional<Failure> judge(const Specimen& specimen, const Response& response);

  std::optional<Failure> test(const Specimen& specimen, const std::string& purpose) {
    return judge(specimen, run(specimen, purpose));
  }

 private:
  Vendor vendor_;
  Options options_;
  Announcer announce_;
  std::vector<VendorRun> runs_;
  bool has_answered_ = false;
};

}  // namespace assay
