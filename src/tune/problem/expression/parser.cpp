// Recursive descent, with Python's precedence.
#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/format.hpp"
#include "core/text.hpp"
#include "tune/problem/expression/syntax.hpp"
#include "tune/problem/expression/words.hpp"

namespace gpudyno::tune {
namespace {

constexpr int deepest = 100;

struct Infix {
  std::string_view sign;
  int precedence;
  Arithmetic arithmetic;
};

constexpr std::array<Infix, 11> infixes{{{"|", 1, Arithmetic::bit_or},
                                         {"^", 2, Arithmetic::bit_xor},
                                         {"&", 3, Arithmetic::bit_and},
                                         {"<<", 4, Arithmetic::shift_left},
                                         {">>", 4, Arithmetic::shift_right},
                                         {"+", 5, Arithmetic::add},
                                         {"-", 5, Arithmetic::subtract},
                                         {"*", 6, Arithmetic::multiply},
                                         {"/", 6, Arithmetic::divide},
                                         {"//", 6, Arithmetic::floor_divide},
                                         {"%", 6, Arithmetic::modulo}}};

void require_shallow(int depth) {
  if (depth > deepest) refuse_input(formatted("the expression is nested over {} deep", deepest));
}

void adopt(Node& parent, Node child) {
  parent.depth = std::max(parent.depth, child.depth + 1);
  require_shallow(parent.depth);
  parent.operands.push_back(std::move(child));
}

template <typename... Nodes>
Node branch(Node::Kind kind, Nodes... operands) {
  Node node{.kind = kind};
  (adopt(node, std::move(operands)), ...);
  return node;
}

Node arithmetic_node(Arithmetic arithmetic, Node a, Node b) {
  Node node = branch(Node::Kind::arithmetic, std::move(a), std::move(b));
  node.arithmetic = arithmetic;
  return node;
}

Node whole_node(std::int64_t value) { return {.literal = value}; }

class Parser {
 public:
  Parser(std::string_view text, const Scope& scope) : tokens_(tokens_of(text)), scope_(&scope) {}

  Syntax whole() && {
    Node root = conditional();
    if (next().kind != Token::Kind::end) unexpected("an operator");
    return {std::move(root), std::move(names_)};
  }

 private:
  [[nodiscard]] const Token& next() const { return tokens_[at_]; }

  bool accept(std::string_view text) {
    if (next().text != text) return false;
    ++at_;
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) unexpected(formatted("'{}'", text));
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    if (next().kind == Token::Kind::end)
      refuse_input(formatted("{} is missing at the end", wanted));
    refuse_input(formatted("{} is missing before '{}'", wanted, excerpt(next().text)));
  }

  /// Every cycle in the grammar passes through here.
  Node nested(Node (Parser::*rule)()) {
    require_shallow(++depth_);
    Node node = (this->*rule)();
    --depth_;
    return node;
  }

  Node conditional() {
    Node then = either();
    if (!accept("if")) return then;
    Node condition = either();
    expect("else");
    return branch(Node::Kind::choice, std::move(condition), std::move(then),
                  nested(&Parser::conditional));
  }

  Node chain(Node::Kind kind, std::string_view word, Node (Parser::*rule)()) {
    Node first = (this->*rule)();
    if (next().text != word) return first;
    Node node = branch(kind, std::move(first));
    while (accept(word)) adopt(node, (this->*rule)());
    return node;
  }

  Node either() { return chain(Node::Kind::either, "or", &Parser::both); }
  Node both() { return chain(Node::Kind::both, "and", &Parser::negation); }

  Node negation() {
    return accept("not") ? branch(Node::Kind::negation, nested(&Parser::negation)) : comparison();
  }

  std::optional<Relation> relation() {
    constexpr std::array<std::string_view, 8> signs{"<", "<=", ">", ">=", "==", "!=", "in", "not"};
    const auto* found = std::ranges::find(signs, next().text);
    if (found == signs.end()) return std::nullopt;
    ++at_;
    if (*found == "not") expect("in");
    return static_cast<Relation>(found - signs.begin());
  }

  Node comparison() {
    Node node = branch(Node::Kind::comparison, infix(1));
    while (const std::optional<Relation> found = relation()) {
      node.relations.push_back(*found);
      adopt(node, infix(1));
    }
    return std::move(node.relations.empty() ? node.operands.front() : node);
  }

  Node infix(int least_precedence) {
    Node left = unary();
    while (true) {
      const auto* found = std::ranges::find(infixes, next().text, &Infix::sign);
      if (found == infixes.end() || found->precedence < least_precedence) return left;
      ++at_;
      left = arithmetic_node(found->arithmetic, std::move(left), infix(found->precedence + 1));
    }
  }

  Node unary() {
    using enum Arithmetic;
    if (accept("-")) return arithmetic_node(subtract, whole_node(0), nested(&Parser::unary));
    if (accept("+")) return arithmetic_node(add, whole_node(0), nested(&Parser::unary));
    if (accept("~")) return arithmetic_node(bit_xor, whole_node(-1), nested(&Parser::unary));
    Node base = atom();
    while (accept("[")) {
      base = branch(Node::Kind::subscript, std::move(base), nested(&Parser::conditional));
      expect("]");
    }
    if (!accept("**")) return base;
    return arithmetic_node(power, std::move(base), nested(&Parser::unary));
  }

  Node atom() {
    const Token token = next();
    if (accept("[")) return sequence("]");
    if (accept("(")) {
      Node node = sequence(")");
      const bool grouping = node.kind == Node::Kind::list && node.operands.size() == 1 &&
                            tokens_[at_ - 2].text != ",";
      return std::move(grouping ? node.operands.front() : node);
    }
    if (token.kind != Token::Kind::literal && token.kind != Token::Kind::word)
      unexpected("a value");
    ++at_;
    if (token.kind == Token::Kind::literal) return {.literal = token.literal};
    return accept("(") ? call(token.text) : variable(token.text);
  }

  Node variable(std::string_view name) {
    for (std::size_t slot = loop_names_.size(); slot-- > 0;) {
      if (loop_names_[slot] == name) return {.kind = Node::Kind::loop_variable, .slot = slot};
    }
    const auto found = std::ranges::find(*scope_, name, &Variable::name);
    if (found == scope_->end()) {
      std::vector<std::string> known;
      for (const Variable& other : *scope_) known.push_back(other.name);
      refuse_input(formatted("'{}' is not known here{}", excerpt(name), likely_fix(name, known)));
    }
    const auto slot = static_cast<std::size_t>(found - scope_->begin());
    names_[slot] = name;
    return {.kind = Node::Kind::variable, .slot = slot};
  }

  Node call(std::string_view name) {
    const auto function = std::ranges::find(functions(), name, &Function::name);
    if (function == functions().end()) {
      std::vector<std::string> known;
      for (const Function& other : functions()) known.emplace_back(other.name);
      refuse_input(
          formatted("there is no function '{}'{}", excerpt(name), likely_fix(name, known)));
    }
    const auto parameter = std::ranges::find(*scope_, next().text, &Variable::name);
    if ((name == "max" || name == "min") && parameter != scope_->end() &&
        !parameter->choices.empty() && tokens_[at_ + 1].text == ")") {
      at_ += 2;
      return {.literal = function->call(std::vector(1, Datum(parameter->choices)))};
    }
    Node node = sequence(")");
    if (node.kind == Node::Kind::loop) node = branch(Node::Kind::list, std::move(node));
    if (node.operands.size() < function->fewest_arguments ||
        node.operands.size() > function->most_arguments) {
      refuse_input(
          formatted("{}() cannot take {}", name, count_of(node.operands.size(), "argument")));
    }
    node.kind = Node::Kind::call;
    node.function = &*function;
    return node;
  }

  /// The items, or the comprehension, up to the closing bracket.
  Node sequence(std::string_view close) {
    Node node{.kind = Node::Kind::list};
    if (const std::optional<std::size_t> first_for = find_for()) {
      const std::size_t item = std::exchange(at_, *first_for);
      node = clauses(item, *first_for);
    } else {
      while (next().text != close) {
        adopt(node, nested(&Parser::conditional));
        if (!accept(",")) break;
      }
    }
    expect(close);
    return node;
  }

  [[nodiscard]] std::optional<std::size_t> find_for() const {
    int open = 0;
    for (std::size_t at = at_; at < tokens_.size() && open >= 0; ++at) {
      const std::string_view text = tokens_[at].text;
      if (text == "for" && open == 0) return at;
      if (text == "(" || text == "[") ++open;
      if (text == ")" || text == "]") --open;
    }
    return std::nullopt;
  }

  /// A comprehension's item stands first but is parsed last, when the loops' names are known.
  Node clauses(std::size_t item, std::size_t item_end) {
    require_shallow(++depth_);
    Node node;
    if (accept("for")) {
      const std::string_view name = next().text;
      if (next().kind != Token::Kind::word) unexpected("a name");
      ++at_;
      expect("in");
      Node source = either();
      loop_names_.push_back(name);
      node = branch(Node::Kind::loop, std::move(source), clauses(item, item_end));
      loop_names_.pop_back();
    } else if (accept("if")) {
      Node condition = either();
      node = branch(Node::Kind::choice, std::move(condition), clauses(item, item_end),
                    branch(Node::Kind::list));
    } else {
      const std::size_t end = std::exchange(at_, item);
      node = branch(Node::Kind::list, conditional());
      if (at_ != item_end) unexpected("'for'");
      at_ = end;
    }
    --depth_;
    return node;
  }

  std::vector<Token> tokens_;
  const Scope* scope_;
  std::size_t at_ = 0;
  int depth_ = 0;
  std::vector<std::string_view> loop_names_;
  std::map<std::size_t, std::string> names_;
};

}  // namespace

Syntax parse_syntax(std::string_view text, const Scope& scope) {
  return Parser(text, scope).whole();
}

}  // namespace gpudyno::tune
