#include "cli/program.hpp"

int main(int count, char** arguments) {
  return gpudyno::run_program({arguments + 1, arguments + count}, gpudyno::catalog());
}
