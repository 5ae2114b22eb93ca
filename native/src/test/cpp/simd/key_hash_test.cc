#include "simd/key_hash.h"

#include <random>
#include <vector>

#include "testing/simd_test.h"

namespace colonnade::simd {
namespace {

class KeyHashTest : public testing::SimdTest {};

TEST_P(KeyHashTest, MatchesThePlainMix) {
  constexpr int32_t kCount = 101;
  std::mt19937_64 random(1);
  std::vector<uint64_t> words(128);
  for (uint64_t& word : words) word = random() >> random() % 64;
  std::vector<uint64_t> hashes(128);
  StartHashes(words.data(), 7, kCount, hashes.data());
  ExtendHashes(words.data(), kCount, hashes.data());
  for (int32_t row = 0; row < kCount; ++row)
    EXPECT_EQ(hashes[row], MixWord(MixWord(7 ^ words[row]) ^ words[row]));
}

COLONNADE_FOR_EACH_INSTRUCTION_SET(KeyHashTest);

}  // namespace
}  // namespace colonnade::simd
