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

std::string result_to_json(const Result& result) {
  Json document = {{"schema", result_schema}};
  document.update(encode(result));
  return dump(document, 2) + "\n";
}

Result result_from_json(std::string_view text) {
  const Json document = Json::parse(text, nullptr, false);
  codec::expect(document.is_object() && document.contains("schema"), "", "a gpudyno result");
  codec::expect(document["schema"] == result_schema, "schema", std::to_string(result_schema));
  return decode<Result>(document);
}

}  // namespace gpudyno
