#include "result/json.hpp"

#include <array>
#include <exception>
#include <sstream>

#include "result/codec.hpp"

namespace gpudyno {

template Json encode(const Spec&);
template Json encode(const Subject&);
template Json encode(const Measurement&);
template Json encode(const Host&);
template Json encode(const DeviceRecord&);
template Spec decode(const Json&, const std::string&);
template Subject decode(const Json&, const std::string&);
template Measurement decode(const Json&, const std::string&);
template Host decode(const Json&, const std::string&);
template DeviceRecord decode(const Json&, const std::string&);

namespace {

[[noreturn]] void refuse_result(const std::string& cause) {
  throw Error(Error::Kind::input, cause);
}

/// Follows the parser. It decodes each measurement as it ends and drops it from the document, where
/// a fleet's would take four times the room.
class ResultParser {
 public:
  bool hear(int depth, Json::parse_event_t event, const Json& value) {
    using Event = Json::parse_event_t;
    // An ordered object is searched from end to end for each key, and copied as it grows.
    constexpr int most_keys = 1000;
    if (event == Event::object_start || event == Event::array_start) {
      if (depth == deepest) refuse_result(formatted("it nests over {} deep", deepest));
      keys_.at(depth) = 0;
      began = true;
      if (depth == 1) in_list_ = in_list_ && event == Event::array_start;
      return true;
    }
    if (!began) refuse_result(not_json);
    if (event == Event::key) {
      if (++keys_.at(depth - 1) > most_keys) {
        refuse_result(formatted("one of its objects has over {} keys", most_keys));
      }
      if (depth == 1) in_list_ = value == "measurements";
      if (depth == 1 && in_list_) measurements.clear();
      return true;
    }
    if (depth != 2 || !in_list_) return true;
    try {
      if (!malformed) {
        measurements.push_back(
            decode<Measurement>(value, formatted("measurements[{}]", measurements.size())));
      }
    } catch (const Error&) {
      malformed = std::current_exception();
    }
    return false;
  }

  static constexpr const char* not_json =
      "it is not JSON, so not a gpudyno result; --json saves one";
  bool began = false;
  std::vector<Measurement> measurements;
  std::exception_ptr malformed;  ///< Another schema, or no result at all, is the better cause.

 private:
  static constexpr int deepest = 64;
  std::array<int, deepest> keys_ = {};
  bool in_list_ = false;
};

Json parse_document(std::streambuf& text, ResultParser& parser) {
  if (text.sgetc() >= 0xfe) {
    refuse_result(text.snextc() >= 0xfe ? "it is in UTF-16; save it as UTF-8"
                                        : ResultParser::not_json);
  }
  std::istream stream(&text);
  try {
    return Json::parse(stream, [&](int depth, Json::parse_event_t event, const Json& value) {
      return parser.hear(depth, event, value);
    });
  } catch (const Json::parse_error& error) {
    const std::string_view what = error.what();
    if (!parser.began) {
      const bool empty = stream.eof() && what.find("unexpected end") != std::string_view::npos;
      refuse_result(empty ? "it is empty" : ResultParser::not_json);
    }
    if (stream.eof()) refuse_result(formatted("it is cut off after {} bytes", error.byte - 1));
    refuse_result(formatted("it is not valid JSON: {:.200}", what.substr(what.find(' ') + 1)));
  } catch (const Json::out_of_range&) {
    refuse_result("one of its numbers is too large");
  }
}

/// Writes a document's lists an item at a time, as one dump of the whole would.
class DocumentWriter {
 public:
  explicit DocumentWriter(const WriteText& write) : write_(&write) {}

  template <typename T>
  void required(const char* key, const T& value) {
    (*write_)(formatted("{}\n  \"{}\": ", std::exchange(separator_, ','), key));
    if constexpr (codec::is_a<T, std::vector>) {
      const char* before = "[\n    ";
      for (const auto& item : value) {
        (*write_)(std::exchange(before, ",\n    ") + indented(encode(item), 4));
      }
      (*write_)(value.empty() ? "[]" : "\n  ]");
    } else {
      (*write_)(indented(encode(value), 2));
    }
  }

  template <typename T>
  void operator()(const char* key, const T& value) {
    if constexpr (codec::is_a<T, std::vector>) {
      if (!value.empty()) required(key, value);
    } else if (!codec::is_empty(encode(value))) {
      required(key, value);
    }
  }

 private:
  static std::string indented(const Json& json, std::size_t columns) {
    const std::string text = dump(json, 2);
    std::string shifted;
    std::size_t start = 0;
    for (std::size_t end = 0; (end = text.find('\n', start)) != std::string::npos;
         start = end + 1) {
      shifted.append(text, start, end + 1 - start).append(columns, ' ');
    }
    return shifted.append(text, start);
  }

  const WriteText* write_;
  char separator_ = '{';
};

}  // namespace

void write_result_json(const Result& result, const WriteText& write) {
  DocumentWriter writer(write);
  writer.required("schema", result_schema);
  fields(writer, const_cast<Result&>(result));  // A writer changes nothing.
  write("\n}\n");
}

std::string result_to_json(const Result& result) {
  std::string text;
  write_result_json(result, [&](std::string_view piece) { text += piece; });
  return text;
}

Result result_from_json(std::string_view text) {
  std::stringbuf buffer{std::string(text)};
  return read_result_json(buffer);
}

Result read_result_json(std::streambuf& text) {
  ResultParser parser;
  const Json document = parse_document(text, parser);
  if (!document.is_object() || !document.contains("schema") || !document["schema"].is_number()) {
    refuse_result("it is JSON, but not a gpudyno result: it has no schema number");
  }
  const auto schema = document["schema"].get<double>();
  if (schema > result_schema) {
    refuse_result(
        formatted("its schema is {}, newer than the {} that this gpudyno reads; update "
                  "gpudyno",
                  schema, result_schema));
  }
  codec::expect(schema == result_schema, "schema", std::to_string(result_schema));
  if (!document.contains("measurements")) {
    refuse_result("it is JSON, but not a gpudyno result: measurements is missing");
  }
  if (parser.malformed) std::rethrow_exception(parser.malformed);
  auto result = decode<Result>(document);
  result.measurements = std::move(parser.measurements);
  return result;
}

}  // namespace gpudyno
