#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace colonnade::plan {

// A protobuf message, read by field number from bytes that it doesn't own. A field that is absent
// has protobuf's default. Malformed bytes throw.
class Message {
 public:
  Message() = default;
  explicit Message(std::string_view bytes) : bytes_(bytes) {}

  std::string_view bytes() const { return bytes_; }

  bool Has(int field) const;

  // The number of the first field, which tells the case of a message that is one `oneof`.
  int FirstField() const;

  // For integers, enums and booleans, and for the bits of floats.
  int64_t Int(int field) const;
  std::vector<int> PackedInts(int field) const;

  std::string_view String(int field) const { return Child(field).bytes(); }

  Message Child(int field) const;

  // Also for repeated strings, through bytes().
  std::vector<Message> Children(int field) const;

 private:
  std::string_view bytes_;
};

}  // namespace colonnade::plan
