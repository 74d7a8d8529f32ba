// The build runs this, and it writes into the current folder.
#include "packaging/describe.hpp"
#include "cli/commands.hpp"
#include "core/output_file.hpp"

int main() {
  using namespace gpudyno;
  const Catalog groups = catalog();
  CommandLine line;
  std::vector<std::string> no_words;
  add_commands(line, groups, no_words);
  write_whole_file("gpudyno.1", man_page(line.describe()));
  write_whole_file("gpudyno.bash", bash_completion(line.describe(), groups));
  write_whole_file("result.schema.json", result_json_schema());
  write_whole_file("winners.schema.json", winners_json_schema());
}
