#include "gpudyno/copy.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "core/seeded.h"
#include "device/staging/staging_ring.hpp"
#include "device/topology.hpp"
#include "support/devices.hpp"

namespace gpudyno {
namespace {

std::string seeded_bytes(u32 seed, std::size_t count) {
  std::string bytes(count + 4, '\0');
  for (std::size_t i = 0; i < count; i += 4) {
    const i32 word = seeded_integer(seed, i);
    std::memcpy(&bytes[i], &word, 4);
  }
  return bytes.substr(0, count);
}

class Staged : public OnEachDevice {
 protected:
  using Up = std::function<void(Span, const void*)>;
  using Down = std::function<void(void*, Span)>;

  /// Each way is checked against the driver's own copy, with the bytes on either side.
  void there_and_back(std::size_t bytes, std::size_t skew, const Up& up, const Down& down) {
    const auto own_queue = device->make_queue();
    const Buffer gpu = device->allocate(bytes + skew + 8);
    own_queue->fill(gpu.span(), '#');
    own_queue->finish();
    const std::string expected =
        std::string(skew, '#') + seeded_bytes(bytes + skew, bytes) + "########";
    up(gpu.span().part(skew, bytes), &expected[skew]);
    const std::vector<char> arrived = read_back<char>(*own_queue, gpu.span());
    EXPECT_TRUE(std::string_view(arrived.data(), arrived.size()) == expected) << bytes;
    std::string back(expected.size() + 1, '#');
    down(&back[skew + 1], gpu.span().part(skew, bytes));
    EXPECT_TRUE(back == "#" + expected) << bytes;
  }

  void need_cuda() {
    if (!device->spec().is_cuda()) GTEST_SKIP() << "upload and download are CUDA's";
  }
};
GPUDYNO_ON_EACH_DEVICE(Staged);

TEST_P(Staged, TheRingMovesAnySizeAndAlignmentForSeveralThreads) {
  StagingRing ring(*device, {4, 40 * KiB, 4 * KiB});
  std::vector<std::jthread> threads;
  for (const std::size_t skew : {0, 1, 7}) {
    threads.emplace_back([&, skew] {
      for (const std::size_t bytes : {1, 4095, 4096, 4097, 32768, 2'000'003}) {
        there_and_back(bytes, skew, std::bind_front(&StagingRing::upload, &ring),
                       std::bind_front(&StagingRing::download, &ring));
      }
    });
  }
}

TEST_P(Staged, SoDoThePublicCalls) {
  need_cuda();
  if (IsSkipped()) return;
  upload(nullptr, nullptr, 0);
  EXPECT_THROW(upload(nullptr, "x", 1), Error);
  std::vector<std::jthread> threads;
  for (const std::size_t skew : {0, 1, 7}) {
    threads.emplace_back([&, skew] {
      for (const std::size_t bytes :
           {MiB, least_staged_bytes - 1, least_staged_bytes, 100 * MiB + 3}) {
        there_and_back(
            bytes, skew, [](Span to, const void* from) { upload(to.pointer(), from, to.bytes); },
            [](void* to, Span from) { download(to, from.pointer(), from.bytes); });
      }
    });
  }
}

TEST_P(Staged, CopiesKeepTheirPlaceInTheStream) {
  need_cuda();
  if (IsSkipped()) return;
  const Buffer ballast = device->allocate(GiB);
  const Buffer gpu = device->allocate(2 * least_staged_bytes);
  const auto fill_late = [&](char byte) {
    for (int i = 0; i < 300; ++i) queue->fill(ballast.span(), i);
    queue->fill(gpu.span(), byte);
  };
  std::string host(gpu.bytes(), 'u');
  // Twice, since making a ring takes long enough to hide a missing wait.
  for (const char byte : {'a', 'b'}) {
    fill_late('x');
    upload(gpu.span().pointer(), host.data(), host.size(), queue->native());
    EXPECT_EQ(std::ranges::count(read_back<char>(*queue, gpu.span()), 'x'), 0);
    fill_late(byte);
    download(host.data(), gpu.span().pointer(), host.size(), queue->native());
    EXPECT_EQ(host.find_first_not_of(byte), std::string::npos);
  }
}

TEST(ThreadPool, AHelpersErrorReachesTheCallerAndThePoolGoesOn) {
  ThreadPool pool(2, thread_affinity());
  std::atomic<bool> helped = false;
  const auto fail_in_a_helper = [&](std::size_t hand) {
    if (hand == 0) {
      helped.wait(false);
      return;
    }
    helped = true;
    helped.notify_all();
    throw Error(Error::Kind::failure, "helper");
  };
  EXPECT_THROW(pool.run(2, fail_in_a_helper), Error);
  EXPECT_NO_THROW(pool.run(2, [](std::size_t) {}));
}

}  // namespace
}  // namespace gpudyno
