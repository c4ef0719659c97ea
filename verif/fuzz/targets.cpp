#include "verif/fuzz/targets.h"

#include <sys/resource.h>

#include <fstream>

#include "builder/hash.h"
#include "io/formats.h"
#include "io/json_file.h"
#include "io/npy.h"
#include "io/npz.h"
#include "io/tosa_file.h"
#include "runtime/session.h"
#include "verif/data/source.h"
#include "verif/descriptor/test_case.h"

namespace assay::fuzz {
namespace {

constexpr int64_t most_input_bytes = 8 << 10;
constexpr int64_t most_tensor_bytes = 128 << 10;

bool is_accepted(FunctionRef<void()> work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    if (error.diagnostic().text().empty()) throw std::logic_error("a refusal gives no reason");
    return false;
  }
}

Path saved(const Path& path, std::string_view contents) {
  std::filesystem::remove(path);  // Truncating a file would wait for the disk.
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

// The outputs' bytes, or the failure. Nothing if a limit decided, as the paths use memory
// differently.
std::optional<std::string> evaluate(const Graph& graph, const Options& options) {
  try {
    Session session(graph, options);
    DataSource source(1);
    std::vector<Tensor> inputs;
    for (const TensorDeclaration* input : session.inputs()) {
      TensorType type{input->type.dtype, input->type.shape};
      std::ranges::replace(type.shape, dynamic, scale_block_size);
      if (type.dtype == DType::Unknown || !type.holds_elements() ||
          type.bytes() > most_input_bytes ||
          (is_block_scaled(type.dtype) && type.scales().size() * scale_block_size != type.size())) {
        return std::nullopt;
      }
      inputs.push_back(source.everyday(type));
    }
    std::string bytes;
    for (const Tensor& output : session.run(inputs)) bytes += output.bytes().text();
    return bytes;
  } catch (const Error& error) {
    if (error.diagnostic().status == Status::Unsupported) return std::nullopt;
    return "failed: " + error.diagnostic().text();
  }
}

bool try_graph(std::string_view input, const Path& name) {
  Graph graph;
  if (!is_accepted([&] { graph = parse_graph(Bytes(std::string(input)), name); })) return false;
  is_accepted([&] { structural_hash(graph); });
  is_accepted([&] { parse_tosa(serialise_tosa(graph), "again.tosa"); });
  is_accepted([&] { parse_mlir(serialise_mlir(graph), "again.mlir"); });
  if (name.extension() == ".json") is_accepted([&] { serialise_json(graph); });

  Options options{.threads = 1, .max_memory = most_tensor_bytes, .max_iterations = 20};
  const auto tuned = evaluate(graph, options);
  if (!tuned) return false;
  options.plain = true;
  if (evaluate(graph, options).value_or(*tuned) != tuned) {
    throw std::logic_error("the tuned and the plain paths disagree");
  }
  options.plain = false;
  options.precise = true;
  evaluate(graph, options);
  return !tuned->starts_with("failed");
}

bool try_arrays(std::string_view input, const Path& scratch) {
  const auto use = [](const Array& array) {
    for (auto code = static_cast<uint8_t>(DType::Bool); code < static_cast<uint8_t>(DType::Fp64);
         ++code) {
      const auto dtype = static_cast<DType>(code);
      is_accepted([&] { to_tensor(array, {dtype, array.shape}, "input", code % 2 == 0); });
      is_accepted([&] { to_tensor(array, {dtype, Shape(array.shape.size(), dynamic)}, "input"); });
    }
  };
  return is_accepted([&] {
    if (!input.starts_with("PK")) return use(parse_npy(Bytes(std::string(input)), "x.npy"));
    Npz archive(saved(scratch / "x.npz", input));
    for (size_t i = 0; i < std::min<size_t>(archive.names().size(), 4); ++i) {
      use(archive.read(i, {.unranked = true}));
    }
  });
}

// Each recipe makes its input, and each rule judges some numbers.
bool try_descriptor(std::string_view input, const Path& scratch) {
  const Path path = saved(scratch / "desc.json", input);
  is_accepted([&] { read_shape_request(path); });
  return is_accepted([&] {
    const TestCase test(path);
    const Descriptor& descriptor = test.descriptor();
    test.suits(~Features{0});
    descriptor.targets(descriptor.outputs, scratch);
    for (const NamedFile& file : descriptor.resolve(descriptor.inputs, scratch)) {
      for (auto code = static_cast<uint8_t>(DType::Bool);
           code < static_cast<uint8_t>(DType::BlockFp64); ++code) {
        const TensorType any_shape{.dtype = static_cast<DType>(code), .unranked = true};
        is_accepted([&] { test.generated_input({file.name, scratch / "absent"}, any_shape); });
      }
    }
    for (const std::string& output : descriptor.outputs.names) {
      const std::optional<StatedRule> stated = test.stated_rule(output);
      if (!stated) continue;
      DataSource source(2);
      const auto numbers = [&] { return source.everyday({stated->dtype, {2, scale_block_size}}); };
      judge(
          numbers(),
          {.rule = stated->rule, .reference = numbers().widened(), .bounds = numbers().widened()});
    }
  });
}

}  // namespace

void limit_memory(uint64_t bytes) {
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_RSS, &limit);  // Linux does not enforce this one, so sanitizers still work.
}

bool run(Target target, std::string_view input, const Path& scratch) {
  if (target == Target::Arrays) return try_arrays(input, scratch);
  if (target == Target::Descriptor) return try_descriptor(input, scratch);
  return try_graph(input,
                   Path("graph").replace_extension(target_names.at(static_cast<size_t>(target))));
}

}  // namespace assay::fuzz
