// Turns any type that has `fields` into JSON and back. Heavy: include it in few files.
#pragma once

#include <nlohmann/json.hpp>

#include <type_traits>
#include <utility>

#include "core/format.hpp"
#include "core/json_fwd.hpp"
#include "gpudyno/error.hpp"
#include "result/fields.hpp"
#include "result/names.hpp"

namespace gpudyno {

template <typename T>
Json encode(const T& value);

/// Throws an input Error that gives the path, from `where`, of what is missing or malformed.
/// Unknown keys are ignored.
template <typename T>
T decode(const Json& json, const std::string& where = "");

/// Bytes that are not UTF-8 become U+FFFD. An indent of -1 gives one line.
inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

namespace codec {

template <typename T, template <typename...> class Template>
inline constexpr bool is_a = false;
template <template <typename...> class Template, typename... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

inline void expect(bool holds, const std::string& where, std::string_view what) {
  if (holds) return;
  throw Error(Error::Kind::input,
              formatted("{} should be {}", where.empty() ? "the document" : where, what));
}

inline bool is_empty(const Json& json) {
  return json.empty() || (json.is_string() && json.get_ref<const std::string&>().empty());
}

struct Writer {
  Json object = Json::object();

  void required(const char* key, const auto& value) { object[key] = encode(value); }

  void operator()(const char* key, const auto& value) {
    Json json = encode(value);
    if (!is_empty(json)) object[key] = std::move(json);
  }

  void nested(const char* key, const auto& visit_fields) {
    Writer inner;
    visit_fields(inner);
    object[key] = std::move(inner.object);
  }
};

struct Reader {
  const Json& object;
  const std::string& where;

  std::string path(const char* key) const { return where.empty() ? key : where + "." + key; }

  void required(const char* key, auto& value) {
    if (!object.contains(key)) throw Error(Error::Kind::input, path(key) + " is missing");
    value = decode<std::remove_reference_t<decltype(value)>>(object[key], path(key));
  }

  void operator()(const char* key, auto& value) {
    if (object.contains(key) && !object[key].is_null()) required(key, value);
  }

  void nested(const char* key, const auto& visit_fields) {
    if (!object.contains(key)) return;
    const std::string inner_path = path(key);
    expect(object[key].is_object(), inner_path, "an object");
    Reader inner{object[key], inner_path};
    visit_fields(inner);
  }
};

template <typename Number>
Number decode_number(const Json& json, const std::string& where) {
  expect(json.is_number(), where, "a number");
  if constexpr (std::is_integral_v<Number>) {
    // Other writers spell large counts as 4.29e9.
    const auto value = json.get<double>();
    const double bound = std::ldexp(1.0, std::numeric_limits<Number>::digits);
    const bool fits = value < bound && value >= (std::is_signed_v<Number> ? -bound : 0);
    expect(fits && value == std::floor(value), where, "a whole number in range");
  }
  return json.get<Number>();
}

template <NamedEnum Enum>
Enum decode_name(const Json& json, const std::string& where) {
  const auto spellings = names(Enum{});
  const auto found = std::ranges::find(spellings, decode<std::string>(json, where));
  if (found == spellings.end()) {
    expect(false, where, "one of " + joined({spellings.begin(), spellings.end()}, ", "));
  }
  return static_cast<Enum>(found - spellings.begin());
}

inline Value decode_value(const Json& json, const std::string& where) {
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  expect(json.is_string(), where, "a number or text");
  return json.get<std::string>();
}

}  // namespace codec

template <typename T>
Json encode(const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (NamedEnum<T>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<T, Value>) {
    return std::visit([](const auto& held) { return Json(held); }, value);
  } else if constexpr (codec::is_a<T, std::optional>) {
    return value ? encode(*value) : Json();
  } else if constexpr (codec::is_a<T, std::vector>) {
    Json array = Json::array();
    for (const auto& item : value) array.push_back(encode(item));
    return array;
  } else if constexpr (codec::is_a<T, std::map>) {
    Json object = Json::object();
    for (const auto& [key, item] : value) object[key] = encode(item);
    return object;
  } else {
    codec::Writer writer;
    // An object that grows copies all that it holds.
    writer.object.get_ref<Json::object_t&>().reserve(16);
    fields(writer, const_cast<T&>(value));  // A Writer changes nothing.
    return std::move(writer.object);
  }
}

template <typename T>
T decode(const Json& json, const std::string& where) {
  T value{};
  if constexpr (std::is_same_v<T, bool>) {
    codec::expect(json.is_boolean(), where, "true or false");
    value = json.get<bool>();
  } else if constexpr (std::is_arithmetic_v<T>) {
    value = codec::decode_number<T>(json, where);
  } else if constexpr (std::is_same_v<T, std::string>) {
    codec::expect(json.is_string(), where, "text");
    value = json.get<std::string>();
  } else if constexpr (NamedEnum<T>) {
    value = codec::decode_name<T>(json, where);
  } else if constexpr (std::is_same_v<T, Value>) {
    value = codec::decode_value(json, where);
  } else if constexpr (codec::is_a<T, std::optional>) {
    if (!json.is_null()) value = decode<typename T::value_type>(json, where);
  } else if constexpr (codec::is_a<T, std::vector>) {
    codec::expect(json.is_array(), where, "a list");
    for (const Json& item : json) {
      value.push_back(
          decode<typename T::value_type>(item, formatted("{}[{}]", where, value.size())));
    }
  } else if constexpr (codec::is_a<T, std::map>) {
    codec::expect(json.is_object(), where, "an object");
    for (const auto& [key, item] : json.items()) {
      value[key] = decode<typename T::mapped_type>(item, formatted("{}.{}", where, key));
    }
  } else {
    codec::expect(json.is_object(), where, "an object");
    codec::Reader reader{json, where};
    fields(reader, value);
  }
  return value;
}

// Compiled once, in json.cpp.
extern template Json encode(const Spec&);
extern template Json encode(const Subject&);
extern template Json encode(const Measurement&);
extern template Json encode(const Host&);
extern template Json encode(const DeviceRecord&);
extern template Spec decode(const Json&, const std::string&);
extern template Subject decode(const Json&, const std::string&);
extern template Measurement decode(const Json&, const std::string&);
extern template Host decode(const Json&, const std::string&);
extern template DeviceRecord decode(const Json&, const std::string&);

}  // namespace gpudyno
