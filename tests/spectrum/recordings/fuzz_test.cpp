#include <gtest/gtest.h>

#include <array>
#include <map>
#include <random>

#include "core/format.hpp"
#include "spectrum/formats/bitshuffle.hpp"
#include "spectrum/formats/filterbank.hpp"
#include "spectrum/recordings/inputs.hpp"

namespace gpudyno::spectrum {
namespace {

std::string little(std::uint64_t value, std::size_t bytes) {
  return {reinterpret_cast<const char*>(&value), bytes};
}

std::string chunk(const std::string& name, const std::string& body) {
  return name + little(body.size(), 4) + body + std::string(body.size() % 2, '\0');
}

std::string wav_format(int channels, int bytes) {
  return chunk("fmt ", little(1, 2) + little(channels, 2) + little(48000, 4) + little(0, 4) +
                           little(channels * bytes, 2) + little(8 * bytes, 2));
}

std::string npy_file(const std::string& header, const std::string& data) {
  return std::string("\x93NUMPY\x01", 7) + '\0' + little(header.size(), 2) + header + data;
}

std::string tar_member(const std::string& name, char type, const std::string& body) {
  std::string header(512, '\0');
  header.replace(0, name.size(), name);
  header.replace(124, 11, formatted("{:011o}", body.size()));
  header[156] = type;
  header.replace(257, 5, "ustar");
  return header + body + std::string((512 - body.size() % 512) % 512, '\0');
}

std::string guppi_block(const std::string& format, int packet, const std::string& data) {
  std::string header;
  for (const std::string& card : {"PKTFMT  = '" + format + "'", formatted("PKTIDX  = {}", packet)})
    header += formatted("{:80}", card);
  for (const char* card :
       {"BLOCSIZE= 240", "OBSNCHAN= 6", "NANTS   = 2", "NPOL    = 4", "NBITS   = 2", "OVERLAP = 3",
        "OBSBW   = -3", "RA_STR  = '1:2:3'", "END"})
    header += formatted("{:80}", card);
  return header + data;
}

std::string sigproc_of_bits(char bits, const std::string& data) {
  std::string header =
      sigproc_header({.first_mhz = 1, .step_mhz = 1, .row_seconds = 1, .channels = 5, .ifs = 2});
  header[header.find("nbits") + 5] = bits;
  return header + data;
}

std::string valid_input(const std::string& kind) {
  std::string data;
  for (int i = 0; i < 240; ++i) data += static_cast<char>(i * 37);
  const std::string metadata =
      R"({"global":{"core:datatype":"ci16_be","core:sample_rate":1e6,"core:num_channels":2,)"
      R"("core:trailing_bytes":4,"core:offset":3},"captures":[{"core:sample_start":3,)"
      R"("core:frequency":1e9},{"core:sample_start":9,"core:header_bytes":4}],"annotations":[]})";
  const std::map<std::string, std::string> inputs{
      {"wav", chunk("RIFF", "WAVE" + wav_format(2, 2) + chunk("auxi", data.substr(0, 41)) +
                                chunk("data", data) + chunk("note", "odd") + chunk("data", data))},
      {"rf64", chunk("RF64", "WAVE" + chunk("ds64", little(0, 8) + little(240, 8)) +
                                 wav_format(5, 3) + "data" + little(0xffffffff, 4) + data)},
      {"npy", npy_file("{'descr': '>f8', 'fortran_order': True, 'shape': (15, 2), }", data)},
      {"records", npy_file("{'descr': [('i', '<i2'), ('q', '<i2')], 'shape': (60,), }", data)},
      {"sigmf", tar_member("pax", 'x', "21 path=a.sigmf-meta\n") + tar_member("a", '0', metadata) +
                    tar_member("a.sigmf-data", '0', data)},
      {"guppi",
       guppi_block("1SFA", 4, data) + guppi_block("1SFA", 6, data) + guppi_block("1SFA", 10, data)},
      {"simple", guppi_block("SIMPLE", 0, data) + guppi_block("SIMPLE", 1, data)},
      {"sigproc", sigproc_of_bits(32, data)},
      {"packed", sigproc_of_bits(2, data)},
      {"sah",
       "<workunit_header><nsamples>40</nsamples><bits_per_sample>2</bits_per_sample><subband_desc>"
       "<base>1e9</base><sample_rate>9765.62</sample_rate></subband_desc></workunit_header>\n"
       "<data length=18 encoding=\"x-setiathome\">\nDJ<3 /(C\nG&%:PSY]\n</data>\n"}};
  return inputs.at(kind);
}

void mutate(std::string& bytes, std::mt19937& random) {
  constexpr std::array words{"\xff\xff\xff\xff",
                             "\xfe\xff\xff\x7f",
                             "18446744073709551615",
                             "data",
                             "1e999",
                             "-1",
                             "0",
                             "[["};
  if (bytes.empty()) return;
  const std::size_t at = random() % bytes.size();
  const std::size_t count = 1 + random() % 8;
  const std::string word = words.at(random() % words.size());
  switch (random() % 7) {
    case 0:
      bytes[at] = static_cast<char>(random());
      break;
    case 1:
      bytes.replace(at, count, count, '\0');
      break;
    case 2:
      bytes.replace(at, word.size(), word);
      break;
    case 3:
      bytes.insert(at, word);
      break;
    case 4:
      bytes.erase(at, count);
      break;
    case 5:
      bytes.insert(at, bytes.substr(random() % bytes.size(), 8 * count));
      break;
    default:
      bytes.resize(at);
  }
}

class Fuzz : public testing::TestWithParam<std::string> {};

TEST_P(Fuzz, DamagedInputIsReadOrRefused) {
  const std::string valid = valid_input(GetParam());
  ASSERT_TRUE(read_both_ways(valid));
  std::mt19937 random(1);
  constexpr int trials = 1500;
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string damaged = valid;
    for (unsigned changes = 1 + random() % 3; changes > 0; --changes) mutate(damaged, random);
    ASSERT_NO_THROW(accepted += read_both_ways(damaged)) << testing::PrintToString(damaged);
  }
  EXPECT_GT(accepted, trials / 100);
  EXPECT_LT(accepted, trials);
}

TEST(Bitshuffle, DamagedChunksAreDecodedOrRefused) {
  // Two blocks of 8 floats whose lowest bit alone is set, as LZ4's literals, and one float more.
  const std::string block = std::string("\0\0\0\x22\xf0\x11\xff", 7) + std::string(31, '\0');
  const std::string valid =
      std::string("\0\0\0\0\0\0\0\x44\0\0\0\x20", 12) + block + block + little(1, 4);
  const Bitshuffle filter(std::array{0U, 4U, 4U, 0U, 2U});
  std::vector<char> ones(56);
  ASSERT_TRUE(filter.decode(valid, 12, ones));
  for (std::size_t i = 0; i < ones.size(); ++i) EXPECT_EQ(ones[i], i % 4 == 0 ? 1 : 0);
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string damaged = valid;
    mutate(damaged, random);
    accepted += filter.decode(damaged, 12, ones) ? 1 : 0;
  }
  EXPECT_GT(accepted, 30);
  EXPECT_LT(accepted, 2500);
}

INSTANTIATE_TEST_SUITE_P(Readers, Fuzz,
                         testing::Values("wav", "rf64", "npy", "records", "sigmf", "sah", "guppi",
                                         "simple", "sigproc", "packed"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace gpudyno::spectrum
