// The JSON Schemas come from the same field lists as the reader and the writer.
#include "packaging/describe.hpp"
#include "result/codec.hpp"
#include "tune/winners/fields.hpp"

namespace gpudyno {
namespace {

template <typename T>
Json schema_of();

struct SchemaWriter {
  Json schema = {{"type", "object"}};

  template <typename T>
  void operator()(const char* key, const T& /*value*/) {
    schema["properties"][key] = schema_of<T>();
  }

  void required(const char* key, const auto& value) {
    (*this)(key, value);
    schema["required"].push_back(key);
  }

  void nested(const char* key, const auto& visit_fields) {
    SchemaWriter inner;
    visit_fields(inner);
    schema["properties"][key] = inner.schema;
  }
};

template <typename T>
Json schema_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return {{"type", "boolean"}};
  } else if constexpr (std::is_arithmetic_v<T>) {
    return {{"type", std::is_integral_v<T> ? "integer" : "number"}};
  } else if constexpr (std::is_same_v<T, std::string>) {
    return {{"type", "string"}};
  } else if constexpr (NamedEnum<T>) {
    std::vector<std::string> spellings;
    std::ranges::unique_copy(names(T{}), std::back_inserter(spellings),
                             [](std::string_view a, std::string_view b) { return a == b; });
    return {{"enum", spellings}};
  } else if constexpr (std::is_same_v<T, Value>) {
    return {{"type", Json::array({"number", "string"})}};
  } else if constexpr (codec::is_a<T, std::optional>) {
    return schema_of<typename T::value_type>();
  } else if constexpr (codec::is_a<T, std::vector>) {
    return {{"type", "array"}, {"items", schema_of<typename T::value_type>()}};
  } else if constexpr (codec::is_a<T, std::map>) {
    return {{"type", "object"}, {"additionalProperties", schema_of<typename T::mapped_type>()}};
  } else {
    SchemaWriter writer;
    T value{};
    fields(writer, value);
    return writer.schema;
  }
}

std::string schema_document(const char* title, int number, const auto& visit_fields) {
  SchemaWriter writer{{{"$schema", "https://json-schema.org/draft/2020-12/schema"},
                       {"title", title},
                       {"type", "object"}}};
  writer.required("schema", number);
  writer.schema["properties"]["schema"] = {{"const", number}};
  visit_fields(writer);
  return dump(writer.schema, 2) + "\n";
}

}  // namespace

std::string result_json_schema() {
  return schema_document("A gpudyno result", result_schema, [](SchemaWriter& writer) {
    Result result;
    fields(writer, result);
  });
}

std::string winners_json_schema() {
  return schema_document("The winners of gpudyno tune", winners_schema, [](SchemaWriter& writer) {
    writer.required("winners", std::vector<Winner>());
  });
}

}  // namespace gpudyno
