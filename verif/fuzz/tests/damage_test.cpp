// A quick, seeded run of the fuzz targets, on damaged copies of small generated tests.
#include "io/formats.h"
#include "io/json_file.h"
#include "io/tosa_file.h"
#include "testing/support.h"
#include "verif/fuzz/targets.h"
#include "verif/generate/generate.h"

namespace assay::testing {
namespace {

using fuzz::Target;

// Text keeps its form more often if digits become digits.
std::string damaged(std::string bytes, Random& random) {
  for (int64_t i = random.between(1, 3); i > 0 && !bytes.empty(); --i) {
    const size_t at = random.between(0, std::ssize(bytes) - 1);
    const size_t digit = bytes.find_first_of("0123456789", at);
    const int64_t kind = random.between(0, 9);
    if (kind == 0) {
      bytes.erase(at, random.between(1, 40));
    } else if (kind == 1) {
      bytes.insert(at,
                   bytes.substr(random.between(0, std::ssize(bytes) - 1), random.between(1, 40)));
    } else if (kind < 6 && digit != std::string::npos && bytes.find('\0') == std::string::npos) {
      bytes.replace(digit, 1,
                    random.one_of({"0", "1", "2", "7", "-1", "2147483647", "4294967296", "1e99"}));
    } else {
      bytes[at] =
          static_cast<char>(random.one_of<int64_t>({0, 1, 2, 0x7f, 0xff, random.between(0, 255)}));
    }
  }
  return bytes;
}

TEST_CASE("damaged files are refused or run, and nothing else") {
  fuzz::limit_memory(32 << 20);
  const TemporaryFolder folder;
  generate_suite({.folder = folder / "suite",
                  .device = ~Features{0},
                  .operators = {"AVG_POOL2D", "COND_IF", "DEPTHWISE_CONV2D", "GATHER", "PAD",
                                "RESCALE", "RESIZE", "WHILE_LOOP"}});
  std::vector<std::pair<Target, std::string>> seeds;
  Random random(3);
  for (const std::string& file : folder.files()) {
    const Path path = folder / file;
    if (std::filesystem::file_size(path) > 2000 || !random.chance(4)) continue;
    const std::string contents(read_file(path).text());
    if (path.filename() == "desc.json") seeds.emplace_back(Target::Descriptor, contents);
    if (path.filename() == "input-0.npy") seeds.emplace_back(Target::Arrays, contents);
    if (path.extension() != ".tosa" || !fuzz::run(Target::Tosa, contents, folder / "")) continue;
    seeds.emplace_back(Target::Tosa, contents);
    seeds.emplace_back(Target::Json, serialise_json(read_graph(path)).text());
    seeds.emplace_back(Target::Mlir, serialise_mlir(read_graph(path)).text());
  }

  std::array<std::array<int, 2>, fuzz::target_names.size()> outcomes{};
  for (const auto& [target, contents] : seeds) {
    for (int i = 0; i < 20; ++i) {
      ++outcomes.at(static_cast<size_t>(target))
            .at(fuzz::run(target, damaged(contents, random), folder / "") ? 1 : 0);
    }
  }
  for (const auto& [refused, valid] : outcomes) CHECK(std::min(refused, valid) > 20);
}

}  // namespace
}  // namespace assay::testing
