// FlatBuffers' parser and printer handle the structure. They spend some hundred bytes of memory on
// each entry of a list, so constants go round them: they see only a number in each one's place.
#include "io/json_file.h"

#include <flatbuffers/idl.h>
#include <tosa_schema_text.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "io/scanner.h"
#include "io/tosa_file.h"

namespace assay {
namespace {

// What remains without the constants must make a flatbuffer, which cannot pass 2 GB.
constexpr size_t longest_structure = 500'000'000;

// Calls `visit` after each key and its colon, until that returns false.
void for_each_key(Scanner& scanner, FunctionRef<bool(std::string_view key, int64_t depth)> visit) {
  for (int64_t depth = 0; !scanner.at_end();) {
    const bool is_quoted = scanner.peek() == '"' || scanner.peek() == '\'';
    const std::string_view token = is_quoted ? scanner.quoted() : scanner.word();
    if (token.empty()) {
      const char mark = scanner.take(1).front();
      depth += (mark == '{' ? 1 : 0) - (mark == '}' ? 1 : 0);
    } else if (scanner.accept(":") &&
               !visit(is_quoted ? token.substr(1, token.size() - 2) : token, depth)) {
      return;
    }
  }
}

// Copies the text, with what `replace` makes of the bytes of each constant. Lines keep their
// numbers if `keep_lines` is set.
std::string replace_constants(const Source& source, bool keep_lines,
                              FunctionRef<void(std::string bytes, std::string& text)> replace) {
  std::string text;
  std::string_view uncopied = source.text;
  Scanner scanner(source, source.text);
  for_each_key(scanner, [&](std::string_view key, int64_t /*depth*/) {
    const std::string_view start = scanner.rest();
    if ((key != "data" && key != "scale_data") || !scanner.accept("[")) return true;
    std::string bytes;
    const auto add = [&](int64_t byte, std::string_view literal) {
      if (byte < 0 || byte > 255) throw Scanner(source, literal).expected("a byte from 0 to 255");
      bytes += static_cast<char>(byte);
    };
    scanner.numbers(add, [&](std::string_view literal) {
      add(static_cast<int64_t>(parse_unsigned(literal).value_or(UINT64_MAX)), literal);
    });
    const std::string_view list = scanner.since(start);
    text += uncopied.substr(0, start.data() - uncopied.data());
    replace(std::move(bytes), text);
    if (keep_lines) text.append(std::ranges::count(list, '\n'), '\n');
    uncopied.remove_prefix(list.data() + list.size() - uncopied.data());
    return true;
  });
  return text.append(uncopied);
}

void append_byte_list(std::string_view bytes, std::string& text) {
  text += '[';
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (i > 0) text += i % 64 == 0 ? ",\n" : ",";
    std::array<char, 3> digits{};
    text.append(digits.data(),
                std::to_chars(digits.data(), digits.data() + 3, uint8_t(bytes[i])).ptr);
  }
  text += ']';
}

// Holds constants, and gives out four bytes to stand for each.
class Cloakroom {
 public:
  std::string ticket_for(Bytes constant) {
    if (constant.empty()) return "";
    const auto number = static_cast<uint32_t>(constants_.size());
    constants_.push_back(std::move(constant));
    return {reinterpret_cast<const char*>(&number), sizeof number};
  }

  Bytes redeem(std::string_view ticket, const std::string& file) const {
    if (ticket.empty()) return {};
    uint32_t number = UINT32_MAX;
    if (ticket.size() == sizeof number) std::memcpy(&number, ticket.data(), sizeof number);
    if (number >= constants_.size())
      throw unusable(file, "a constant is not a list under \"data\"");
    return constants_[number];
  }

 private:
  std::vector<Bytes> constants_;
};

void load_schema(flatbuffers::Parser& parser) {
  parser.opts.allow_non_utf8 = true;
  parser.opts.natural_utf8 = true;
  parser.opts.no_warnings = true;
  if (!parser.Parse(tosa_schema_text)) throw std::logic_error(parser.error_);
}

// The parser says "12: 5: error: why", and counts columns from 0.
Error parse_failure(const std::string& report, const std::string& file) {
  const Source source{report, file};
  Scanner scanner(source, report);
  const int64_t line = scanner.integer();
  scanner.expect(":");
  const int64_t column = scanner.integer();
  scanner.accept(": error:");
  return unusable(file, "line {}, column {}: {}", line, std::max<int64_t>(column, 1),
                  scanner.rest().substr(0, 200));
}

}  // namespace

bool is_json_graph(const Bytes& contents) {
  const Source source{contents.text()};
  Scanner scanner(source, source.text);
  bool found = false;
  try {
    for_each_key(scanner, [&](std::string_view key, int64_t depth) {
      found = depth == 1 && key == "regions";
      return !found;
    });
  } catch (const Error&) {
    return false;  // The descriptor's reader will say what is wrong with it.
  }
  return found;
}

Graph parse_json_graph(const Bytes& contents, const std::string& file) {
  const Source source{without_byte_order_mark(contents.text()), file};
  if (const size_t zero = source.text.find('\0'); zero != source.text.npos) {
    throw source.error(source.text.substr(zero), "JSON cannot hold a zero byte");
  }
  Cloakroom constants;
  const std::string structure =
      replace_constants(source, true, [&](std::string bytes, std::string& text) {
        append_byte_list(constants.ticket_for(Bytes(std::move(bytes))), text);
      });
  if (structure.size() > longest_structure) {
    throw file_error(Status::Unsupported, file, "it has over 500 MB apart from its constants");
  }
  const Source remainder{structure, file};
  Scanner scanner(remainder, structure);
  for_each_key(scanner, [&](std::string_view key, int64_t /*depth*/) {
    if ((key == "offset" || key == "scale_offset") && scanner.integer() > 1) {
      throw remainder.error(key, "this constant was left in the .tosa file; use that file instead");
    }
    return true;
  });

  flatbuffers::Parser parser;
  load_schema(parser);
  if (!parser.ParseJson(structure.c_str())) throw parse_failure(parser.error_, file);
  const auto* buffer = reinterpret_cast<const char*>(parser.builder_.GetBufferPointer());
  return parse_tosa(Bytes(std::string(buffer, parser.builder_.GetSize())), file,
                    [&](const Bytes& ticket) { return constants.redeem(ticket.text(), file); });
}

Bytes serialise_json(const Graph& graph) {
  Cloakroom constants;
  const Bytes light =
      serialise_tosa(graph, [&](const Bytes& data) { return Bytes(constants.ticket_for(data)); });

  flatbuffers::Parser parser;
  load_schema(parser);
  parser.opts.strict_json = true;
  std::string structure;
  if (!flatbuffers::GenerateText(parser, light.data(), &structure)) {
    throw unusable(graph.file, "it cannot be written as JSON");
  }
  return Bytes(
      replace_constants({structure}, false, [&](const std::string& ticket, std::string& text) {
        append_byte_list(constants.redeem(ticket, graph.file).text(), text);
      }));
}

}  // namespace assay
