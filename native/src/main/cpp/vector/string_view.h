#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "common/bytes.h"

namespace colonnade {

// Any bytes, in the 16-byte layout of Arrow's string views but with a pointer in place of a buffer
// index. Up to 12 bytes are held inline and padded with zeros. Longer ones keep their first four
// inline, and point into a heap that their Vector keeps alive.
class alignas(8) StringView {
 public:
  static constexpr uint32_t kInlineBytes = 12;

  StringView() = default;

  StringView(const void* bytes, uint32_t size) {
    if (size > kInlineBytes) {
      head_ = size | uint64_t{LoadUnaligned<uint32_t>(bytes)} << 32;
      tail_ = reinterpret_cast<uint64_t>(bytes);
    } else {
      head_ = size;
      if (size > 0) std::memcpy(reinterpret_cast<uint8_t*>(this) + 4, bytes, size);
    }
  }

  // The same without a branch or a call, where 12 bytes may be read whatever the size, as they may
  // anywhere in a Buffer.
  static StringView FromPadded(const uint8_t* bytes, uint32_t size) {
    const auto first_bytes = [](uint32_t count) {
      return count >= 8 ? ~uint64_t{0} : (uint64_t{1} << 8 * count) - 1;
    };
    const uint64_t suffix =
        LoadUnaligned<uint64_t>(bytes + 4) & first_bytes(std::max(size, 4u) - 4);
    StringView view;
    view.head_ = size | (LoadUnaligned<uint32_t>(bytes) & first_bytes(size)) << 32;
    view.tail_ = size > kInlineBytes ? reinterpret_cast<uint64_t>(bytes) : suffix;
    return view;
  }

  static StringView FromWords(uint64_t head, uint64_t tail) {
    StringView view;
    view.head_ = head;
    view.tail_ = tail;
    return view;
  }

  uint32_t size() const { return static_cast<uint32_t>(head_); }
  bool is_inline() const { return size() <= kInlineBytes; }

  // For an inline string this points into the view itself.
  const uint8_t* data() const {
    return is_inline() ? reinterpret_cast<const uint8_t*>(this) + 4
                       : reinterpret_cast<const uint8_t*>(tail_);
  }
  std::string_view text() const { return {reinterpret_cast<const char*>(data()), size()}; }

  // The size and the first four bytes, and then the other eight or the pointer.
  uint64_t head() const { return head_; }
  uint64_t tail() const { return tail_; }

  bool operator==(const StringView& other) const {
    if (head_ != other.head_) return false;
    return tail_ == other.tail_ || (!is_inline() && std::memcmp(data(), other.data(), size()) == 0);
  }

  // By unsigned bytes, as in Spark.
  std::strong_ordering operator<=>(const StringView& other) const {
    const uint32_t prefix = __builtin_bswap32(head_ >> 32);
    const uint32_t other_prefix = __builtin_bswap32(other.head_ >> 32);
    return prefix != other_prefix ? prefix <=> other_prefix : text() <=> other.text();
  }

 private:
  uint64_t head_ = 0;
  uint64_t tail_ = 0;
};

}  // namespace colonnade
