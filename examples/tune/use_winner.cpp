// Asks for the winner of vector_add.toml, as a program would before it builds the kernel.
#include <gpudyno/tuned.hpp>
#include <iostream>

int main(int count, char** arguments) {
  const gpudyno::Tuned tuned = gpudyno::find_tuned({.kernel = "vector_add",
                                                    .device = count > 1 ? arguments[1] : "opencl:0",
                                                    .size = {{"n", 1e6}},
                                                    .defaults = {{"GROUP", "64"}, {"WIDTH", "1"}}});
  std::cout << describe(tuned.match) << ":";
  for (const std::string& flag : tuned.flags) std::cout << " " << flag;
  std::cout << "\n";
}
