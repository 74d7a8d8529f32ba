#include "result/json.hpp"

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

/// An ordered object is searched from end to end for each key, and copied as it grows.
void refuse_costly_shapes(std::string_view text) {
  constexpr std::size_t deepest = 64;
  constexpr int most_keys = 1000;
  std::vector<int> keys;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') quoted = !quoted;
    if (quoted) {
      i += letter == '\\' ? 1 : 0;
    } else if (letter == '{' || letter == '[') {
      keys.push_back(0);
      if (keys.size() > deepest) refuse_result(formatted("it nests over {} deep", deepest));
    } else if ((letter == '}' || letter == ']') && !keys.empty()) {
      keys.pop_back();
    } else if (letter == ':' && !keys.empty() && ++keys.back() > most_keys) {
      refuse_result(formatted("one of its objects has over {} keys", most_keys));
    }
  }
}

Json parse_result_text(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    refuse_result("it is in UTF-16; save it as UTF-8");
  }
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) refuse_result("it is empty");
  if (text[first] != '{' && text[first] != '[') {
    refuse_result("it is not JSON, so not a gpudyno result; --json saves one");
  }
  refuse_costly_shapes(text);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    if (error.byte > text.size())
      refuse_result(formatted("it is cut off after {} bytes", text.size()));
    const std::string_view what = error.what();
    refuse_result(formatted("it is not valid JSON: {:.200}", what.substr(what.find(' ') + 1)));
  } catch (const Json::out_of_range&) {
    refuse_result("one of its numbers is too large");
  }
}

}  // namespace

std::string result_to_json(const Result& result) {
  codec::Writer writer;
  // An object that grows copies all that it holds.
  writer.object.get_ref<Json::object_t&>().reserve(32);
  writer.required("schema", result_schema);
  fields(writer, const_cast<Result&>(result));  // A Writer changes nothing.
  return dump(writer.object, 2) + "\n";
}

Result result_from_json(std::string_view text) {
  const Json document = parse_result_text(text);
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
  return decode<Result>(document);
}

}  // namespace gpudyno
