#include "simd/snappy.h"

#include <snappy.h>

#include <optional>
#include <random>
#include <string>

#include "common/error.h"
#include "memory/buffer.h"
#include "scan/page_writer.h"
#include "testing/simd_test.h"

namespace colonnade::testing {
namespace {

class SnappyTest : public SimdTest {
 protected:
  // The text, or nothing if the block is refused. Both buffers have no more than their padding.
  static std::optional<std::string> Decompress(const std::string& block, size_t size) {
    std::vector<uint8_t> in(block.size() + kBufferPadding, 0xAB);
    std::ranges::copy(block, in.begin());
    std::vector<uint8_t> out(size + kBufferPadding);
    try {
      simd::DecompressSnappy({in.data(), block.size()}, {out.data(), size});
    } catch (const CorruptDataError&) {
      return std::nullopt;
    }
    return std::string(out.begin(), out.begin() + size);
  }

  // Elements of every kind, length and offset, of which Google's compressor writes only some.
  std::string RandomBlock(size_t& size) {
    std::string elements;
    size = 0;
    const size_t max_length = random_() % 2 == 0 ? 8 : 64;
    for (int count = 1 + random_() % 1500; count > 0; --count) {
      size_t length = 1 + random_() % max_length;
      const size_t offset = 1 + random_() % std::clamp<size_t>(size, 1, count % 2 ? 20 : 2000);
      const int kind = size == 0 ? 0 : random_() % 50 == 0 ? 3 + count % 2 : random_() % 3;
      if (kind == 1) {
        length = 4 + length % 8;
        elements += BytesOf<uint16_t>(1 | (length - 4) << 2 | offset >> 8 << 5 | offset << 8);
      } else if (kind == 2 || kind == 3) {
        elements += static_cast<char>(kind | (length - 1) << 2);
        elements += BytesOf<uint32_t>(offset).substr(0, kind == 2 ? 2 : 4);
      } else {
        const size_t length_bytes = kind == 4 || length > 60 ? 1 + random_() % 4 : 0;
        if (length_bytes > 1) length = 1 + random_() % 1500;
        elements += static_cast<char>((length_bytes > 0 ? 59 + length_bytes : length - 1) << 2);
        elements += BytesOf<uint32_t>(length - 1).substr(0, length_bytes);
        for (size_t i = 0; i < length; ++i) elements += static_cast<char>(random_());
      }
      size += length;
    }
    return Varint(size) + elements;
  }

  std::mt19937_64 random_{3};
};

TEST_P(SnappyTest, DecodesWhatGoogleCompresses) {
  for (const size_t size : {0, 1, 17, 1024, 300'000}) {
    std::string text;
    while (text.size() < size) text += BytesOf<uint64_t>(random_() % 100'000);
    text.resize(size);
    std::string block;
    snappy::Compress(text.data(), size, &block);
    EXPECT_TRUE(Decompress(block, size) == text) << size;
    EXPECT_FALSE(Decompress(block, size + 1));
  }
}

TEST_P(SnappyTest, AgreesWithGoogleOnAnyBlockDamagedOrNot) {
  for (int round = 0; round < 600; ++round) {
    size_t size = 0;
    std::string block = RandomBlock(size);
    if (round % 4 == 1) block.resize(random_() % block.size());
    if (round % 4 >= 2) block[random_() % block.size()] = random_();
    std::string text;
    const bool is_valid =
        snappy::Uncompress(block.data(), block.size(), &text) && text.size() == size;
    ASSERT_TRUE(is_valid || round % 4 != 0);
    ASSERT_TRUE(Decompress(block, size) == (is_valid ? std::optional(text) : std::nullopt))
        << round;
  }
}

COLONNADE_FOR_EACH_INSTRUCTION_SET(SnappyTest);

}  // namespace
}  // namespace colonnade::testing
