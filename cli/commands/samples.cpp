#include "cli/commands/samples.h"

#include <algorithm>
#include <map>

#include "cli/tensor_files.h"
#include "io/formats.h"
#include "io/npy.h"
#include "io/npz.h"
#include "numeric/formats.h"
#include "verif/data/source.h"
#include "verif/descriptor/test_case.h"

namespace assay::cli {
namespace {

namespace fs = std::filesystem;

// Both names and paths may hold '=', so the graph's names decide where an argument splits.
std::optional<NamedFile> named_input(const std::string& argument, const Graph& graph) {
  for (size_t at = 0; (at = argument.find('=', at)) != argument.npos; ++at) {
    const std::string name = argument.substr(0, at);
    if (graph.find_input(name)) return NamedFile{name, argument.substr(at + 1)};
  }
  const size_t equals = argument.find('=');
  std::error_code failure;
  if (equals == std::string::npos || fs::exists(argument, failure)) return std::nullopt;
  return NamedFile{argument.substr(0, equals), argument.substr(equals + 1)};
}

bool is_folder(const Path& path) {
  std::error_code failure;
  return fs::is_directory(path, failure);
}

// Sorted, and without hidden files, those that cannot be arrays, or those that hold the scales of
// another, if the session takes any.
std::vector<Path> entries_in(const Path& folder, const Session& session) {
  std::vector<Path> entries;
  for (const Path& path : fs::directory_iterator(folder)) {
    const std::string extension = extension_of(path);
    const bool is_array = extension == ".npy" || extension == ".npz" || extension == ".bin";
    if (!path.filename().string().starts_with('.') && (is_array || is_folder(path))) {
      entries.push_back(path);
    }
  }
  std::ranges::sort(entries);
  const auto has_scales = [](const TensorDeclaration* input) {
    return is_block_scaled(input->type.dtype);
  };
  if (std::ranges::any_of(session.inputs(), has_scales)) {
    std::set<Path> scales;
    for (const Path& entry : entries) {
      if (!is_folder(entry)) scales.insert(scale_file(entry));
    }
    std::erase_if(entries, [&](const Path& entry) {
      return scales.contains(entry) && !session.graph().find_input(entry.stem());
    });
  }
  return entries;
}

void read_feeds(const Session& session, const std::vector<Feed>& feeds,
                std::vector<Tensor>& inputs) {
  for (const Feed& feed : feeds) {
    if (inputs[feed.input].has_data()) {
      throw unusable(session.graph().file, "input \"{}\" is given twice",
                     session.inputs()[feed.input]->name);
    }
    inputs[feed.input] = feed.read();
  }
}

void fill_randomly(const Session& session, std::vector<Tensor>& inputs, uint64_t seed,
                   int64_t max_memory) {
  DataSource source(seed);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorDeclaration& input = *session.inputs()[i];
    if (inputs[i].has_data()) continue;
    if (!input.type.holds_elements()) {
      throw unusable(session.graph().file, "input \"{}\" is {}; give its shape with --shape",
                     input.name, to_string(input.type));
    }
    if ((max_memory -= input.type.bytes()) < 0) {
      throw Error(Context::memory_limit,
                  fmt::format("input \"{}\" is {}", input.name, to_string(input.type)));
    }
    inputs[i] = source.everyday(input.type);
  }
}

class SampleFinder {
 public:
  SampleFinder(const Session& session, size_t argument_count)
      : session_(session),
        graph_(session.graph()),
        argument_count_(argument_count),
        is_given_(session.inputs().size()) {}

  void add_named(const NamedFile& given) { add(given.file, graph_.input_position(given.name)); }

  // An archive or a folder may name its inputs itself. Otherwise it goes to the first that is free.
  void add(const Path& path, std::optional<size_t> named = {}) {
    named_ = named;
    const auto free = std::ranges::find(is_given_, false);
    free_ =
        free != is_given_.end() ? std::optional<size_t>(free - is_given_.begin()) : std::nullopt;
    if (is_folder(path)) {
      add_folder(path);
    } else if (extension_of(path) == ".npz") {
      add_archive(path);
    } else {
      shared_.push_back(from_file(path, target(path)));
    }
  }

  bool is_given(const std::string& name) const { return is_given_[graph_.input_position(name)]; }

  void add_described(const TestCase& test, const NamedFile& file) {
    const size_t input = graph_.input_position(file.name);
    const std::optional<Tensor> generated = test.generated_input(file, type_of(input));
    if (!generated) return add_named(file);
    is_given_[input] = true;
    shared_.push_back({input, [generated] { return *generated; }});
  }

  Samples found() && {
    found_.shared.resize(is_given_.size());
    read_feeds(session_, shared_, found_.shared);
    return std::move(found_);
  }

 private:
  const TensorType& type_of(size_t input) const { return session_.inputs()[input]->type; }

  size_t target(const Path& path) const {
    if (named_ || free_) return named_ ? *named_ : *free_;
    throw unusable(path, "{} input files are given, but the graph takes {}", argument_count_,
                   is_given_.size());
  }

  // The inputs that these names stand for, if they all do.
  std::optional<std::vector<size_t>> inputs_called(const std::vector<std::string>& names) const {
    std::vector<size_t> inputs;
    for (const std::string& name : names) {
      auto input = graph_.find_input(name);
      // numpy.savez gives these names to arrays that have none.
      if (!input && names.size() == is_given_.size() &&
          name == fmt::format("arr_{}", inputs.size())) {
        input = inputs.size();
      }
      if (!input) return std::nullopt;
      inputs.push_back(*input);
    }
    return inputs;
  }

  Feed from_file(const Path& path, size_t input) {
    is_given_[input] = true;
    found_.files.push_back({.file = path});
    return {input, [&session = session_, path, input] { return read_input(session, input, path); }};
  }

  Feed from_array(std::function<Array()> array, size_t input) {
    is_given_[input] = true;
    return {input, [&session = session_, array = std::move(array), input] {
              return to_input(session, input, array());
            }};
  }

  // Samples of the same name are one, whichever arguments they come from.
  void add_to_sample(const std::string& name, Feed feed) {
    const auto [entry, is_new] = positions_.try_emplace(name, found_.each.size());
    if (is_new) found_.each.push_back({name});
    found_.each[entry->second].feeds.push_back(std::move(feed));
  }

  void add_folder(const Path& folder) {
    const std::vector<Path> entries = entries_in(folder, session_);
    if (entries.empty()) throw unusable(folder, "the folder holds no .npy, .npz or .bin files");
    const auto inputs = inputs_called(stems_of(entries));
    for (size_t i = 0; i < entries.size(); ++i) {
      const Path& entry = entries[i];
      if (inputs && !named_ && !is_folder(entry)) {
        shared_.push_back(from_file(entry, (*inputs)[i]));
      } else if (is_folder(entry)) {
        const std::vector<Path> files = entries_in(entry, session_);
        for (const auto& [file, input] : match(stems_of(files), entry)) {
          add_to_sample(entry.filename(), from_file(files[file], input));
        }
      } else if (extension_of(entry) == ".npz") {
        found_.files.push_back({.file = entry});
        // Opened again to be read, as a folder may hold more files than can be open at once.
        for (const auto& [member, input] : match(Npz(entry).names(), entry)) {
          add_to_sample(entry.stem(),
                        from_array([entry, m = member,
                                    type = type_of(input)] { return Npz(entry).read(m, type); },
                                   input));
        }
      } else {
        add_to_sample(entry.stem(), from_file(entry, target(entry)));
      }
    }
  }

  static std::vector<std::string> stems_of(const std::vector<Path>& paths) {
    std::vector<std::string> stems;
    stems.reserve(paths.size());
    for (const Path& path : paths) stems.push_back(path.stem());
    return stems;
  }

  // The arrays of one sample, each with its input. Others, such as a label, are left out.
  std::vector<std::pair<size_t, size_t>> match(const std::vector<std::string>& names,
                                               const Path& place) const {
    std::vector<std::pair<size_t, size_t>> pairs;
    const auto all = inputs_called(names);
    for (size_t i = 0; i < names.size(); ++i) {
      const auto input = all ? (*all)[i] : graph_.find_input(names[i]);
      if (input && (!named_ || input == named_)) pairs.emplace_back(i, *input);
    }
    if (pairs.empty() && names.size() == 1) return {{0, target(place)}};
    if (pairs.empty()) throw unusable(place, "none of its arrays is named after an input");
    return pairs;
  }

  void add_archive(const Path& path) {
    found_.files.push_back({.file = path});
    const auto archive = std::make_shared<Npz>(path);
    const std::vector<std::string>& names = archive->names();
    const auto is_input = [&](const std::string& name) {
      return named_ ? graph_.find_input(name) == named_ : graph_.find_input(name).has_value();
    };
    if (names.size() == 1 || (!named_ && inputs_called(names)) ||
        std::ranges::any_of(names, is_input)) {
      for (const auto& [member, input] : match(names, path))
        add_stack(archive->read(member, type_of(input)), input);
      return;
    }
    for (size_t i = 0; i < names.size(); ++i) {
      const size_t input = target(path);
      add_to_sample(names[i], from_array([archive, i,
                                          type = type_of(input)] { return archive->read(i, type); },
                                         input));
    }
  }

  // An array with one more axis than its input holds a sample at each position along the first.
  void add_stack(const Array& array, size_t input) {
    const TensorType& type = type_of(input);
    const bool is_scalar_as_list = type.shape.empty() && array.shape == Shape{1};
    if (type.unranked || array.shape.size() != type.shape.size() + 1 || array.elements.empty() ||
        is_scalar_as_list) {
      shared_.push_back(from_array([array] { return array; }, input));
      return;
    }
    const size_t size = array.elements.size() / array.shape.front();
    for (int64_t i = 0; i < array.shape.front(); ++i) {
      Array row = array;
      row.shape.erase(row.shape.begin());
      row.elements = array.elements.slice(i * size, size);
      row.file += fmt::format("[{}]", i);
      add_to_sample(std::to_string(i), from_array([row] { return row; }, input));
    }
  }

  const Session& session_;
  const Graph& graph_;
  size_t argument_count_;
  Samples found_;
  std::vector<Feed> shared_;
  std::vector<bool> is_given_;
  std::map<std::string, size_t> positions_;  // of the samples, by name

  // For the argument that is being added: the input that it names, and the first free one.
  std::optional<size_t> named_;
  std::optional<size_t> free_;
};

}  // namespace

Samples find_samples(const Session& session, const Descriptor& descriptor,
                     const RunArguments& arguments) {
  SampleFinder finder(session, arguments.inputs.size());
  std::vector<Path> unnamed;
  for (const std::string& argument : arguments.inputs) {
    if (const auto named = named_input(argument, session.graph())) {
      finder.add_named(*named);
    } else {
      unnamed.emplace_back(argument);
    }
  }
  for (const Path& path : unnamed) finder.add(path);
  if (arguments.seed) return std::move(finder).found();

  std::vector<NamedFile> described = descriptor.resolve(descriptor.inputs, descriptor.directory);
  std::erase_if(described, [&](const NamedFile& file) { return finder.is_given(file.name); });
  const TestCase test(descriptor);
  for (const NamedFile& file : described) finder.add_described(test, file);
  return std::move(finder).found();
}

std::vector<Tensor> inputs_of(Session& session, const Samples& samples, const Sample& sample,
                              const RunArguments& arguments) {
  std::vector<Tensor> inputs = samples.shared;
  read_feeds(session, sample.feeds, inputs);
  if (arguments.seed) fill_randomly(session, inputs, *arguments.seed, arguments.options.max_memory);
  require_all_inputs(session, inputs,
                     samples.each.empty() ? "use -i FILE or --random-inputs SEED"
                                          : "every sample needs an array for it");
  session.prepare_for(inputs);
  return inputs;
}

void naming_sample(const Sample& sample, FunctionRef<void()> work) {
  try {
    work();
  } catch (const Error& error) {
    Diagnostic failure = error.diagnostic();
    failure.message += fmt::format(" (sample \"{}\")", sample.name);
    throw Error(failure);
  }
}

}  // namespace assay::cli
