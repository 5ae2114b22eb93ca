#pragma once

#include <memory>

#include "vector/selection.h"
#include "vector/vector.h"

namespace colonnade {

// Applies one fixed test to columns of strings. A dictionary is tested once, however many batches
// share it.
class StringTestCache {
 public:
  template <typename Test>
  void KeepIf(const Vector& strings, Selection& rows, MemoryPool& pool, Test test) {
    if (strings.encoding != Encoding::kDictionary) {
      const simd::Operand<StringView> values = strings.operand<StringView>();
      return rows.KeepIf([&](int32_t row) { return test(values[row]); });
    }
    if (strings.dictionary != dictionary_) {
      dictionary_ = nullptr;
      passes_ = pool.Allocate(strings.dictionary->size);
      const auto* entries = strings.dictionary->data<StringView>();
      for (int32_t code = 0; code < strings.dictionary->size; ++code)
        passes_.data()[code] = test(entries[code]);
      dictionary_ = strings.dictionary;
    }
    KeepByCode(strings, rows);
  }

 private:
  void KeepByCode(const Vector& strings, Selection& rows) const {
    if (rows.Count() < rows.size() / 4) {
      return rows.KeepIf([&](int32_t row) { return passes_.data()[strings.codes()[row]]; });
    }
    std::array<int8_t, kMaxBatchRows> bytes;
    std::array<uint64_t, kMaxBatchRows / 64> words;
    simd::Gather(1, passes_.data(), strings.codes(), rows.size(), bytes.data());
    simd::BytesToBits(bytes.data(), rows.size(), words.data());
    rows.Intersect(words.data());
  }

  std::shared_ptr<const Vector> dictionary_;
  Buffer passes_;
};

}  // namespace colonnade
