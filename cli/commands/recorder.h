// Watches `assay run` for --dump and --profile.
#pragma once

#include <map>
#include <optional>

#include "cli/json.h"
#include "io/files.h"
#include "runtime/observer.h"

namespace assay::cli {

class Dump {
 public:
  explicit Dump(Path directory) : directory_(std::move(directory)) {}

  OutputFiles& files() { return files_; }
  void add(const OperatorLabel& by, const std::string& tensor, const Tensor& value);

  // After a failure, the dump holds everything that was computed before it.
  void finish(Status status);

 private:
  Path directory_;
  OutputFiles files_;
  Json tensors_ = Json::array();
};

class Profile {
 public:
  void add(const OperatorLabel& step, double seconds);

  Json to_json() const;
  void print() const;

 private:
  struct Step {
    OperatorLabel label;
    double seconds = 0;
  };

  std::vector<Step> slowest_first() const;

  // By block and index, as a step in a loop runs many times.
  std::map<std::pair<std::string, size_t>, Step> steps_;
};

struct Recorder final : Observer {
  std::optional<Dump> dump;
  std::optional<Profile> profile;

  bool wants(const std::string& /*tensor*/) const override { return dump.has_value(); }
  void computed(const OperatorLabel& by, const std::string& tensor, const Tensor& value) override {
    dump->add(by, tensor, value);
  }

  bool wants_times() const override { return profile.has_value(); }
  void timed(const OperatorLabel& step, double seconds) override { profile->add(step, seconds); }
};

}  // namespace assay::cli
