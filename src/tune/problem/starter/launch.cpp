#include "tune/problem/starter/launch.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/text.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {
namespace {

bool has_macro(const GuessedSpace& space, std::string_view name) {
  return std::ranges::count(space.macros, name, &Settings::value_type::first) > 0;
}

/// Tiled products mostly share these names, and values near these.
std::string customary_value(const std::string& name) {
  const std::map<std::string_view, const char*> values{
      {"BM", "128"},   {"BN", "128"}, {"BK", "16"}, {"WM", "64"},          {"WN", "64"},
      {"WNITER", "4"}, {"TM", "8"},   {"TN", "4"},  {"NUM_THREADS", "128"}};
  return values.contains(name) ? values.at(name) : "1";
}

std::string with_word_replaced(std::string text, std::string_view old_word,
                               const std::string& new_word) {
  std::vector<std::size_t> places;
  for (const std::string_view word : words_of(text)) {
    if (word == old_word) places.insert(places.begin(), word.data() - text.data());
  }
  for (const std::size_t at : places) text.replace(at, old_word.size(), new_word);
  return text;
}

std::string guessed_type(const Declaration& kernel) {
  if (kernel.body.find("bfloat16") != std::string::npos) return "__nv_bfloat16";
  return kernel.body.find("__half") != std::string::npos ? "__half" : "float";
}

/// The conditions of `assert` and `static_assert`.
void add_assertions(std::vector<std::string>& where, std::string_view code,
                    const Translator& translator) {
  for (const std::string_view word : words_of(code)) {
    const std::string_view rest = text_after(code, word, 1024);
    if ((word != "assert" && word != "static_assert") || !rest.starts_with('(')) continue;
    const auto condition = translator.translate(expression_at(rest.substr(1)));
    if (condition && std::ranges::count(where, *condition) == 0) where.push_back(*condition);
  }
}

/// One that knows the host's names for the kernel's sizes and template arguments.
Translator translator_at(const KernelSource& source, const GuessedSpace& space) {
  const LaunchSite& site = source.site.value();
  const Declaration& kernel = source.kernel;
  Translator translator(site.before, source.host_code);
  for (std::size_t i = 0; i < std::min(site.arguments.size(), kernel.parameters.size()); ++i) {
    const ParameterType type = parameter_type(kernel.parameters[i]);
    if (type.pointer || !type.number || type.number->is_real()) continue;
    const std::string name = declared_name(kernel.parameters[i], i);
    if (name == block_scalar(source)) continue;
    for (const std::string& text :
         {site.arguments[i], definition_of(site.before, site.arguments[i]).value_or("")}) {
      if (!words_of(text).empty() && is_name(words_of(text)[0])) translator.alias(text, name);
    }
  }
  for (std::size_t i = 0;
       i < std::min(site.template_arguments.size(), kernel.template_parameters.size()); ++i) {
    const std::string name = declared_name(kernel.template_parameters[i], i);
    if (has_macro(space, name)) translator.alias(site.template_arguments[i], name);
  }
  for (const auto& [name, usual] : space.macros) translator.alias(name, name);
  return translator;
}

/// Whether the host overrules its caller, as with `block_size = 32;`.
bool is_overruled(std::string_view before, std::string_view name) {
  const auto words = words_of(before);
  const auto first = std::ranges::find(words, name);
  if (first == words.end()) return false;
  const std::string_view head = trimmed(before.substr(0, first->data() - before.data()));
  return (head.empty() || head.ends_with(';')) && text_after(before, *first, 8).starts_with('=');
}

/// Makes parameters of the numbers that size a block, if the kernel asks for its block's size.
void free_block(const KernelSource& source, Translator& translator, GuessedSpace& space) {
  const LaunchSite& site = source.site.value();
  const auto add = [&](const std::string& name, const std::string& usual) {
    if (!has_macro(space, name))
      space.macros.emplace(space.macros.begin() + std::ssize(space.sides), name, usual);
    space.sides.push_back(name);
  };
  const std::string single = block_parameter(source);
  std::string sizing = site.configuration[1];
  for (int round = 0; round < 3; ++round) {
    const std::string known = sizing;
    for (const std::string_view word : words_of(known))
      sizing += " " + definition_of(site.before, word).value_or("");
  }
  // The host leaves it open: `void forward(..., int block_size)`.
  for (const std::string_view word : words_of(sizing)) {
    const std::string name = lower_case(word);
    const bool fits =
        name == "block_size" || name == "blocksize" || name == "threads" || name == "block_threads";
    if (!fits || definition_of(site.before, word) || translator.translate(word) == word) continue;
    translator.alias(word, single);
    add(single, "256");
    return;
  }
  if (!has_word(source.kernel.body, "blockDim") && block_scalar(source).empty()) return;
  const std::vector<std::string> sides = translator.dimensions(site.configuration[1]);
  const bool flat = sides.size() == 1 || translator.number(sides[1]) == "1";
  for (std::size_t axis = 0; axis < (flat ? 1 : 2); ++axis) {
    const std::optional<std::string> usual = translator.number(sides[axis]);
    const std::string name = flat ? single : formatted("BLOCK_{}", "XY"[axis]);
    // A macro of the source may size its shared arrays too.
    if (!usual || has_word(source.code, name) ||
        (is_name(sides[axis]) && has_word(source.kernel.body, sides[axis]) &&
         block_scalar(source).empty()))
      continue;
    translator.alias(formatted("{}.{}", site.configuration[1], "xy"[axis]), name);
    // As in (n + 255) / 256.
    if (flat)
      translator.alias(translator.number(*usual + " - 1").value_or(*usual),
                       formatted("({} - 1)", name));
    if (flat || is_name(sides[axis])) translator.alias(sides[axis], name);
    add(name, *usual);
    if (is_overruled(site.before, sides[axis])) space.fixed.push_back(name);
  }
}

/// What a block's index along an axis is multiplied by, where that is a constant.
std::string tile_along(std::string_view body, char axis, const Translator& translator) {
  const std::string index = formatted("blockIdx.{}", axis);
  const auto words = words_of(body);
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    const bool direct = i > 0 && words[i - 1] == "blockIdx" && words[i] == std::string(1, axis);
    if (!text_after(body, words[i], 8).starts_with('*') || words[i + 1] == "blockDim") continue;
    if (!direct && definition_of(body, words[i]) != index) continue;
    if (translator.translate(words[i + 1])) return std::string(words[i + 1]);
  }
  return "";
}

/// For a product in which a block makes a tile of the output.
std::optional<GuessedLaunch> guess_tiled(const KernelSource& source, const GuessedGemm& gemm,
                                         const GuessedSpace& space) {
  const Declaration& kernel = source.kernel;
  Translator translator(kernel.body, source.code);
  for (const auto& [name, usual] : space.macros) translator.alias(name, name);
  GuessedLaunch launch;
  for (const char axis : {'x', 'y'}) {
    const std::string tile = tile_along(kernel.body, axis, translator);
    const bool rows = tile.ends_with('M') || tile.ends_with("ROWS");
    if (!rows && !tile.ends_with('N') && !tile.ends_with("COLS")) return std::nullopt;
    launch.grid.push_back(
        formatted("ceil_div({}, {})", rows ? gemm.m : gemm.n, translator.translate(tile).value()));
  }
  require_whole_tiles(launch, source, gemm);
  std::string threads = has_word(kernel.body, "wmma") ? "32" : "BM * BN";
  if (has_macro(space, "TM"))
    threads = has_macro(space, "TN") ? "BM * BN // (TM * TN)" : "BM * BN // TM";
  if (has_macro(space, "NUM_THREADS")) threads = "NUM_THREADS";
  if (threads.starts_with("BM") && !(has_macro(space, "BM") && has_macro(space, "BN")))
    return std::nullopt;
  launch.block = {threads};
  if (threads == "NUM_THREADS")
    launch.where.emplace_back("(BM // WM) * (BN // WN) * 32 == NUM_THREADS");
  add_assertions(launch.where, kernel.body, translator);
  return launch;
}

std::string blocks_for_rows(const Declaration& kernel, const std::string& rows,
                            const std::string& threads) {
  const std::string body = without_blanks(kernel.body);
  const auto has = [&](const char* part) { return body.find(part) != std::string::npos; };
  if (has("=blockIdx.x;") || has("=get_group_id(0);")) return rows;
  const bool warps =
      has("meta_group") || has("/32") || has("/warpSize") || has("/WARP_SIZE") || has(">>5");
  return formatted("ceil_div({}{}, {})", rows, warps ? " * 32" : "", threads);
}

}  // namespace

std::string block_parameter(const KernelSource& source) {
  return has_word(source.code, "BLOCK") ? "THREADS_IN_BLOCK" : "BLOCK";
}

std::string block_scalar(const KernelSource& source) {
  if (!source.site || !is_name(source.site->configuration[1])) return "";
  const std::vector<std::string>& given = source.site->arguments;
  const std::size_t position =
      std::ranges::find(given, source.site->configuration[1]) - given.begin();
  const std::string name = position < std::min(given.size(), source.kernel.parameters.size())
                               ? declared_name(source.kernel.parameters[position], position)
                               : "";
  // Not so a row's length, which the block follows.
  const std::string word = lower_case(name);
  return word.find("block") != std::string::npos || word.find("thread") != std::string::npos ? name
                                                                                             : "";
}

Guess instantiate_kernel(KernelSource& source, GuessedSpace& space) {
  Declaration& kernel = source.kernel;
  const LaunchSite site = source.site.value_or(LaunchSite());
  const Translator translator(site.before, source.host_code);
  Guess instance{kernel.name};
  std::vector<std::string> arguments;
  for (const std::string& parameter : kernel.template_parameters) {
    const std::string name = declared_name(parameter, arguments.size());
    const std::size_t equals = parameter.find('=');
    std::string given(
        equals == std::string::npos ? "" : trimmed(std::string_view(parameter).substr(equals + 1)));
    if (arguments.size() < site.template_arguments.size())
      given = site.template_arguments[arguments.size()];
    if (parameter.starts_with("typename") || parameter.starts_with("class")) {
      // The host's function may be a template itself.
      if (given.empty() ||
          (!parameter_type(given).number && !has_word(source.code, "typedef") &&
           !definition_of(source.code, given)) ||
          given == name) {
        given = guessed_type(kernel);
        instance.doubt = formatted("that {} is {}", name, given);
      }
      for (std::string& one : kernel.parameters) one = with_word_replaced(one, name, given);
      arguments.push_back(given);
      continue;
    }
    const std::optional<std::string> usual =
        given.empty() ? std::nullopt : translator.number(given);
    std::erase_if(space.macros, [&](const auto& one) { return one.first == name; });
    if (has_word(parameter, "bool")) {
      space.macros.emplace_back(name, usual == "1" ? "true" : "false");
    } else {
      space.macros.emplace_back(name, usual.value_or(customary_value(name)));
      if (!usual) space.doubts[name] = "its values";
    }
    arguments.push_back(name);
  }
  if (!arguments.empty()) instance.text += "<" + joined(arguments, ", ") + ">";
  return instance;
}

std::optional<GuessedLaunch> launch_of_host(const KernelSource& source, GuessedSpace& space) {
  if (!source.site) return std::nullopt;
  const std::vector<std::string>& configuration = source.site->configuration;
  Translator translator = translator_at(source, space);
  free_block(source, translator, space);
  GuessedLaunch launch;
  for (const auto& [given, dimensions] :
       {std::pair(configuration[0], &launch.grid), {configuration[1], &launch.block}}) {
    for (const std::string& text : translator.dimensions(given)) {
      const std::string member =
          formatted("{}.{}", given, static_cast<char>('x' + dimensions->size()));
      const auto translated =
          translator.translate(dimensions == &launch.block && is_name(given) ? member : text);
      if (!translated || dimensions->size() == 3) return std::nullopt;
      dimensions->push_back(*translated);
    }
    while (dimensions->size() > 1 && dimensions->back() == "1") dimensions->pop_back();
    if (dimensions->empty()) return std::nullopt;
  }
  if (configuration.size() > 2 && configuration[2] != "0") {
    launch.shared = {translator.translate(configuration[2]).value_or("")};
    if (launch.shared.text.empty())
      launch.shared = {"48 * 1024", "the host has " + excerpt(configuration[2])};
  }
  if (space.sides.empty() && has_macro(space, launch.block[0])) space.sides = launch.block;
  add_assertions(launch.where, source.site->before, translator);
  Translator inside(source.kernel.body, source.code);
  for (const auto& [name, usual] : space.macros) inside.alias(name, name);
  add_assertions(launch.where, source.kernel.body, inside);
  return launch;
}

void require_whole_tiles(GuessedLaunch& launch, const KernelSource& source,
                         const GuessedGemm& gemm) {
  const std::string code = without_blanks(source.code);
  const std::size_t stated = launch.where.size();
  for (const std::string& size : {gemm.m, gemm.n}) {
    const std::string start = formatted("ceil_div({}, ", size);
    const auto blocks =
        std::ranges::find_if(launch.grid, [&](const auto& one) { return one.starts_with(start); });
    const bool tested =
        code.find("<" + size) != std::string::npos || code.find(">=" + size) != std::string::npos;
    if (tested || blocks == launch.grid.end()) continue;
    const std::string tile = blocks->substr(start.size(), blocks->size() - start.size() - 1);
    launch.where.push_back(
        formatted("{} % {} == 0", size, is_name("_" + tile) ? tile : "(" + tile + ")"));
  }
  if (launch.where.size() > stated) launch.where.push_back(gemm.k + " % BK == 0");
  if (has_word(source.kernel.body, "load_matrix_sync")) {
    launch.where.push_back(formatted("{} % 16 == {} % 16 == {} % 16 == 0", gemm.m, gemm.n, gemm.k));
  }
  if (launch.where.size() > stated) launch.doubt_of_where = "that the sizes must be whole tiles";
}

void require_whole_vectors(GuessedLaunch& launch, const Declaration& kernel,
                           const GuessedLayout& layout, const GuessedSpace& space) {
  const std::string body = without_blanks(kernel.body);
  const auto has = [&](const std::string& part) { return body.find(part) != std::string::npos; };
  if (!has("float4*") && !has("int4*") && !has("load128") && !has("store128")) return;
  const std::size_t stated = launch.where.size();
  const auto require = [&](const std::string& name, std::size_t lanes) {
    const std::string condition = formatted("{} % {} == 0", name, lanes);
    if (std::ranges::count(launch.where, condition) == 0) launch.where.push_back(condition);
  };
  const auto words = words_of(kernel.body);
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const ParameterType type = parameter_type(kernel.parameters[i]);
    if (!type.pointer || !type.number || type.lanes > 1) continue;
    const std::size_t lanes = 16 / type.number->bytes();
    if (!layout.gemm) {
      for (const std::string& stride : strides_in(layout.uses[i], layout.sizes))
        require(stride, lanes);
    }
    // As in `j < TILE; j += 4`.
    for (std::size_t at = 1; at < words.size(); ++at) {
      if (has_macro(space, words[at]) &&
          has(formatted("{0}<{1};{0}+={2})", words[at - 1], words[at], lanes)))
        require(std::string(words[at]), lanes);
    }
  }
  if (launch.where.size() > stated && launch.doubt_of_where.empty())
    launch.doubt_of_where = "that rows must be whole vectors";
}

GuessedLaunch guess_launch(const KernelSource& source, const GuessedLayout& layout,
                           GuessedSpace& space) {
  std::optional<GuessedLaunch> tiled;
  if (layout.gemm && !layout.square) tiled = guess_tiled(source, *layout.gemm, space);
  GuessedLaunch launch = tiled.value_or(GuessedLaunch());
  launch.doubt = source.site ? "the launch, as the host's could not be followed"
                             : "the launch, as the source has none";
  if (!tiled) {
    const std::vector<std::string>& sides = space.sides = block_macros(space.macros, layout.square);
    for (const std::string& side : sides) space.doubts.erase(side);
    launch.block = sides;
    launch.grid = {
        formatted("ceil_div({}, {})", layout.planar ? layout.across : layout.elements(), sides[0])};
    if (!layout.rows.empty()) launch.grid = {blocks_for_rows(source.kernel, layout.rows, sides[0])};
    if (layout.planar)
      launch.grid.push_back(layout.square ? formatted("ceil_div({}, {})", layout.down, sides[1])
                                          : layout.down);
    if (!layout.layers.empty()) launch.grid.push_back(layout.layers);
  }
  if (source.kernel.body.find("extern __shared__") != std::string::npos) {
    launch.shared = {"8 * " + joined(launch.block, " * "), "the bytes of dynamic shared memory"};
  }
  return launch;
}

}  // namespace gpudyno::tune
