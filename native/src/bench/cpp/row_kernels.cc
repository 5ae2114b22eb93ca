// The kernels that turn columns into Spark's rows.

#include <cstring>
#include <vector>

#include "harness.h"
#include "simd/row_parts.h"

namespace colonnade::bench {
namespace {

// As many as the engine converts at a time.
constexpr int32_t kRowCount = 512;
constexpr int kRowWords = 8;
constexpr int kRowBytes = 112;
constexpr int kStringBytes = 15;

const auto kRowOffsets = [] {
  Column<int32_t> offsets;
  EachRow([&](int32_t i) { offsets[i] = i * kRowBytes; });
  return offsets;
}();
const auto kStringViews = [] {
  Column<StringView> views;
  EachRow([&](int32_t i) { views[i] = StringView(&kWords[i], kCodes[i] % (kStringBytes + 1)); });
  return views;
}();
const std::vector<const uint64_t*> kWordColumns(kRowWords, kWords.data());

std::array<uint8_t, (kRowCount + 1) * kRowBytes> row_bytes;
Column<uint64_t> row_sizes;
Column<const uint8_t*> string_sources;

void PlaceShortStrings() {
  std::fill_n(row_sizes.begin(), kRowCount, kRowWords * sizeof(uint64_t));
  for (int32_t first = 0; first < kRowCount; first += 64) {
    simd::PlaceStrings({&kStringViews[first], nullptr, UINT64_MAX, 64}, &row_sizes[first],
                       &string_sources[first], &out<uint64_t>[first]);
  }
}

const Kernel kScatterWords(
    "ScatterWords", 16 * kRowWords * kRowCount,
    [] { simd::ScatterWords(kWordColumns, kRowOffsets.data(), kRowCount, row_bytes.data()); },
    [] {
      for (int word = 0; word < kRowWords; ++word) {
        for (int32_t i = 0; i < kRowCount; ++i)
          StoreUnaligned(&row_bytes[kRowOffsets[i] + 8 * word], kWordColumns[word][i]);
      }
    });

const Kernel kScatterStrings(
    "PlaceAndScatterStrings", 40 * kRowCount,
    [] {
      PlaceShortStrings();
      simd::ScatterStrings({string_sources.data(), out<uint64_t>.data(), kStringBytes},
                           simd::kMinStringOverrun, kRowOffsets.data(), kRowCount,
                           row_bytes.data());
    },
    [] {
      for (int32_t i = 0; i < kRowCount; ++i) {
        const uint32_t size = kStringViews[i].size();
        uint8_t* to = &row_bytes[kRowOffsets[i] + 8 * kRowWords];
        std::memcpy(to, kStringViews[i].data(), size);
        StoreUnaligned<uint64_t>(to + size, 0);
        out<uint64_t>[i] = uint64_t{8 * kRowWords} << 32 | size;
      }
    });

}  // namespace
}  // namespace colonnade::bench
