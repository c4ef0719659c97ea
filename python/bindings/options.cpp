// Turns the arguments of tosa_assay.load() into a graph and its options.
#include <chrono>

#include "assay/custom.h"
#include "core/diagnostic.h"
#include "core/text.h"
#include "python/bindings/bindings.h"
#include "python/bindings/gil.h"
#include "verif/descriptor/descriptor.h"

namespace assay::python {
namespace {

// Python handles Ctrl-C only when asked. Asking takes its lock, so it is done now and then.
void handle_signals() {
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point next_time;
  const Clock::time_point now = Clock::now();
  if (now < next_time) return;
  next_time = now + std::chrono::milliseconds(100);
  const WithGil held;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

void call_python_operator(const py::object& function, const CustomCall& call) {
  py::list inputs;
  for (const Tensor& input : call.inputs) inputs.append(array_from(input.clone()));
  py::object results = function(inputs, py::bytes(call.attributes));
  if (!py::isinstance<py::list>(results)) {
    const bool is_several = py::isinstance<py::tuple>(results) && call.outputs.size() != 1;
    if (!is_several) results = py::make_tuple(results);
  }
  if (py::len(results) != call.outputs.size()) {
    throw unusable("", "its implementation must give {} arrays, but gave {}", call.outputs.size(),
                   py::len(results));
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    call.outputs[i] = tensor_from(results[py::int_(i)], call.outputs[i].type(),
                                  fmt::format("its implementation's output {}", i));
  }
}

template <class T>
T keyword_as(const std::string& name, py::handle value, std::string_view what) {
  try {
    return value.cast<T>();
  } catch (const py::cast_error&) {
    throw py::type_error(fmt::format("{} takes {}", name, what));
  }
}

void add_custom_operators(CustomOperators& operators, py::handle source) {
  constexpr std::string_view what =
      "a library's path, a dict from (domain, name) to a function, or a list of those";
  if (py::isinstance<py::list>(source) || py::isinstance<py::tuple>(source)) {
    for (const py::handle each : source) add_custom_operators(operators, each);
  } else if (py::hasattr(source, "items")) {
    using Key = std::pair<std::string, std::string>;
    for (const py::handle item : source.attr("items")()) {
      const auto [key, function] =
          keyword_as<std::pair<Key, py::function>>("custom_ops", item, what);
      operators.add(key.first, key.second, [function = function](const CustomCall& call) {
        const WithGil held;
        call_python_operator(function, call);
      });
    }
  } else {
    load_custom_operators(operators, keyword_as<Path>("custom_ops", source, what));
  }
}

void set_option(Options& options, const std::string& name, py::handle value) {
  const auto number = [&](int64_t most = INT64_MAX) {
    const auto given = keyword_as<int64_t>(name, value, "an integer");
    if (given < 0 || given > most) throw unusable("", "{} cannot be {}", name, given);
    return given;
  };
  const auto word = [&] { return lower_case(keyword_as<std::string>(name, value, "a string")); };

  if (name == "threads") {
    options.threads = static_cast<int>(number(1024));
  } else if (name == "max_memory") {
    options.max_memory = number();
  } else if (name == "max_iterations") {
    options.max_iterations = number();
  } else if (name == "plain" || name == "precise") {
    (name == "plain" ? options.plain : options.precise) = keyword_as<bool>(name, value, "a bool");
  } else if (name == "level") {
    if (word() != level_8k.name && word() != level_none.name) {
      throw unusable("", R"(level takes "none" or "8k", not "{}")", word());
    }
    options.level = word() == level_8k.name ? level_8k : level_none;
  } else if (name == "isa") {
    const auto isa = std::ranges::find(available_isas(), word(), [](Isa i) { return name_of(i); });
    if (isa == available_isas().end()) {
      throw file_error(Status::Unsupported, "", "this processor does not have " + word());
    }
    options.isa = *isa;
  } else if (name == "custom_ops") {
    const auto operators = std::make_shared<CustomOperators>();
    add_custom_operators(*operators, value);
    options.custom_operators = operators;
  } else {
    throw py::type_error(fmt::format("there is no option \"{}\"", name));
  }
}

}  // namespace

Graph graph_from(py::handle source) {
  if (py::isinstance<Model>(source)) return source.cast<const Model&>().graph();
  if (py::isinstance<py::buffer>(source)) {
    const py::bytes contents = py::module_::import("builtins").attr("bytes")(source);
    const Bytes copy{std::string(contents)};
    return without_gil([&] { return graph_from_bytes(copy); });
  }
  const auto path = keyword_as<Path>("the model", source, "a path or bytes");
  return without_gil([&] { return load_graph(describe_model(path).graph_path()); });
}

void set_version(Graph& graph, const std::optional<std::string>& name) {
  if (!name) return;
  const std::optional<Version> version = version_named(*name);
  if (!version) throw unusable("", R"(tosa_version takes "1.0" or "1.1", not "{}")", *name);
  graph.version = *version;
}

Options options_from(const py::dict& keywords) {
  return options_from(keywords, {.checkpoint = handle_signals});
}

Options options_from(const py::dict& keywords, Options defaults) {
  for (const auto& [name, value] : keywords) {
    if (!value.is_none()) set_option(defaults, py::str(name), value);
  }
  return defaults;
}

Model make_model(Graph graph, const py::dict& keywords) {
  const Options options = options_from(keywords);
  return without_gil([&] { return Model(std::move(graph), options); });
}

}  // namespace assay::python
