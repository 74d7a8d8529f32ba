// The build runs this as: gpudyno_describe MAN_PAGE COMPLETION
#include "cli/commands.hpp"
#include "core/output_file.hpp"
#include "packaging/manual.hpp"

int main(int count, char** arguments) {
  using namespace gpudyno;
  if (count != 3) return 2;
  const Catalog groups = catalog();
  CommandLine line;
  std::vector<std::string> no_words;
  add_commands(line, groups, no_words);
  write_whole_file(arguments[1], man_page(line.describe()));
  write_whole_file(arguments[2], bash_completion(line.describe(), groups));
}
