// A front that takes the flags of Arm's tosa_verify, and gives its exit codes: 0 if the result is
// compliant, 2 if it is not, and 1 if it cannot be judged.
#include <CLI/CLI.hpp>

#include "cli/guard.h"
#include "io/formats.h"
#include "io/npy.h"
#include "verif/descriptor/test_case.h"

namespace assay::cli {
namespace {

struct VerifyFlags {
  std::string test_desc;
  std::string ofm_name;
  std::string result;
  std::string reference;
  std::string bounds;
};

Status verify_files(const VerifyFlags& flags) {
  const TestCase test(read_descriptor(flags.test_desc));
  const std::vector<std::string>& names = test.descriptor().outputs.names;
  const std::string name =
      flags.ofm_name.empty() && !names.empty() ? names.front() : flags.ofm_name;
  const std::optional<StatedRule> stated = test.stated_rule(name);
  if (!stated) throw unusable(flags.test_desc, "it has no compliance rule for \"{}\"", name);
  if (has_bounds(stated->rule) && flags.bounds.empty()) {
    throw unusable(flags.test_desc, "the mode {} needs --bnd_result_file", mode_of(stated->rule));
  }

  // Block-scaled results come as "values,scales", whether the graph gives one tensor or two.
  const bool has_scales = is_block_scaled(stated->dtype) || !stated->scales_output.empty();
  const auto files_of = [&](const std::string& flag) -> std::pair<Path, Path> {
    const size_t comma = has_scales ? flag.find(',') : flag.npos;
    if (comma == flag.npos) return {flag, scale_file(flag)};
    return {flag.substr(0, comma), flag.substr(comma + 1)};
  };
  const auto read = [&](const std::string& flag, const TensorType& wanted,
                        const std::string& role) {
    const auto [values, scales] = files_of(flag);
    return read_tensor(values, scales, wanted, role);
  };

  // A reference that was rounded to the result's type would shift every bound.
  const Array reference = read_npy(files_of(flags.reference).first);
  const bool is_rounded = info(stated->dtype).is_float && reference.width != sizeof(double);
  if (is_rounded && !std::holds_alternative<accuracy::Exact>(stated->rule)) {
    throw file_error(Status::Different, flags.reference,
                     "the reference must be float64, from --precise_mode=1");
  }
  const TensorType any{
      stated->scales_output.empty() ? stated->dtype : block_scaled_type(stated->dtype), {}, true};
  Expectation expectation{stated->rule, stated->is_tolerance,
                          read(flags.reference, is_rounded ? any : any.widened(), "the reference")};
  const TensorType type{any.dtype, expectation.reference.shape()};
  if (has_bounds(stated->rule))
    expectation.bounds = read_tensor(flags.bounds, type.widened(), "the bounds");

  const Verdict verdict = judge(read(flags.result, type, "the result"), expectation);
  fmt::print("\"{}\" is {}: {}\n", printable(name),
             verdict.is_compliant() ? "compliant" : "not compliant", verdict.text());
  return verdict.is_compliant() ? Status::Valid : Status::Different;
}

Status parse_and_verify(int argc, char** argv) {
  CLI::App app("Judges a result by its test's accuracy rule, taking the flags of Arm's verifier.",
               "tosa_verify");
  VerifyFlags flags;
  app.add_option("--test_desc", flags.test_desc, "The test's desc.json")->required();
  app.add_option("--ofm_name", flags.ofm_name, "The output to judge (default: the first)");
  app.add_option("--imp_result_file", flags.result, "The implementation's result")->required();
  app.add_option("--ref_result_file", flags.reference, "The result in precise mode")->required();
  app.add_option("--bnd_result_file", flags.bounds, "The bounds, if the rule has them");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Status::Valid : Status::Unusable;
  }
  return verify_files(flags);
}

}  // namespace
}  // namespace assay::cli

int main(int argc, char** argv) {
  const int status = assay::cli::guarded([&] { return assay::cli::parse_and_verify(argc, argv); });
  return status == static_cast<int>(assay::Status::Different) ? 2 : std::min(status, 1);
}
