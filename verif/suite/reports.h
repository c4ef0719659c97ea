// A suite's results on disk: a journal to resume from, and JUnit XML.
#pragma once

#include <fstream>
#include <map>

#include "verif/suite/suite.h"

namespace assay {

// One line of JSON for each finished test, written at once, so that an interruption loses none.
class Journal {
 public:
  // With `resume`, keeps the results that the file has for this same run. Otherwise starts anew.
  Journal(const Path& file, const std::string& run, bool resume);

  const std::map<std::string, TestResult>& earlier() const { return earlier_; }
  void add(const TestResult& result);

 private:
  Path file_;
  std::map<std::string, TestResult> earlier_;
  std::ofstream stream_;
};

std::string junit_xml(const std::string& suite_name, const std::vector<TestResult>& results);

}  // namespace assay
