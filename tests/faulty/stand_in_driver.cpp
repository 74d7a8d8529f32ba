// A libcuda.so.1 that never starts, in the way that the environment asks for.
#include <cstdlib>
#include <string>

extern "C" int cuDriverGetVersion(int* version) {
  *version = std::stoi(std::getenv("STAND_IN_VERSION"));
  return 0;
}

extern "C" int cuInit(unsigned /*flags*/) {
  const std::string status = std::getenv("STAND_IN_STATUS");
  if (status == "crash") std::abort();
  return std::stoi(status);
}
