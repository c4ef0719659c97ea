// Spares a reload for callers that pass a file's contents with every run, as those of Arm's module
// do. One thread at a time may use it.
#pragma once

#include <list>
#include <memory>

#include "assay/model.h"

namespace assay {

class RecentModels {
 public:
  // Null unless a model of the same bytes, level and precision has been kept.
  std::shared_ptr<Model> find(std::string_view contents, const Options& options);

  // Does not keep a model that has state, or that would hold much memory while idle.
  void keep(Bytes contents, std::shared_ptr<Model> model);

 private:
  struct Entry {
    Bytes contents;
    std::shared_ptr<Model> model;
    int64_t bytes;
  };

  std::list<Entry> entries_;  // the most recently used first
  int64_t bytes_ = 0;
};

}  // namespace assay
