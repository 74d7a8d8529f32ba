// A libnccl.so.2 that passes its calls on to the one in REAL_NCCL. FAULTY_NCCL spoils this rank's
// all-reduce: "wrong" takes the largest for the sum, "dies" is killed, and "absent" never joins in.
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <string>

namespace {

using NcclId = std::array<unsigned char, 128>;

template <typename Answer = int, typename... Arguments>
Answer real(const char* name, Arguments... arguments) {
  static void* const library = dlopen(std::getenv("REAL_NCCL"), RTLD_NOW | RTLD_DEEPBIND);
  return reinterpret_cast<Answer (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

}  // namespace

extern "C" {

int ncclAllReduce(const void* from, void* to, std::size_t count, int type, int operation,
                  void* team, void* stream) {
  constexpr int largest = 2;
  static int calls = 0;
  const char* given = std::getenv("FAULTY_NCCL");
  const std::string fault = given != nullptr && ++calls > 4 ? given : "";
  if (fault == "dies") std::raise(SIGKILL);
  if (fault == "absent") sleep(20);
  return real(__func__, from, to, count, type, fault == "wrong" ? largest : operation, team,
              stream);
}

int ncclGetVersion(int* version) { return real(__func__, version); }
const char* ncclGetErrorString(int status) { return real<const char*>(__func__, status); }
int ncclGetUniqueId(NcclId* id) { return real(__func__, id); }
int ncclCommInitRank(void** team, int size, NcclId id, int place) {
  return real(__func__, team, size, id, place);
}
int ncclCommDestroy(void* team) { return real(__func__, team); }
int ncclAllGather(const void* from, void* to, std::size_t count, int type, void* team,
                  void* stream) {
  return real(__func__, from, to, count, type, team, stream);
}
int ncclSend(const void* from, std::size_t count, int type, int peer, void* team, void* stream) {
  return real(__func__, from, count, type, peer, team, stream);
}
int ncclRecv(void* to, std::size_t count, int type, int peer, void* team, void* stream) {
  return real(__func__, to, count, type, peer, team, stream);
}
int ncclGroupStart() { return real(__func__); }
int ncclGroupEnd() { return real(__func__); }
}
