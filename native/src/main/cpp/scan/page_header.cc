#include "scan/page_header.h"

#include "scan/byte_cursor.h"

namespace colonnade {
namespace {

enum class ThriftType : uint8_t {
  kStop,
  kTrue,
  kFalse,
  kByte,
  kInt16,
  kInt32,
  kInt64,
  kDouble,
  kBinary,
  kList,
  kSet,
  kMap,
  kStruct
};

class ThriftReader {
 public:
  explicit ThriftReader(Bytes bytes) : in_(bytes) {}

  size_t remaining_bytes() const { return in_.rest().size(); }

  // Calls `read(id, type)` for each field of a struct. It must consume the value.
  template <typename FieldReader>
  void ReadStruct(FieldReader read) {
    int16_t id = 0;
    for (uint8_t byte = in_.ReadByte(); byte != 0; byte = in_.ReadByte()) {
      id = static_cast<int16_t>(byte >> 4 == 0 ? in_.ReadZigzag() : id + (byte >> 4));
      read(id, static_cast<ThriftType>(byte & 15));
    }
  }

  template <typename T>
  void ReadNumber(ThriftType type, T& out) {
    const int64_t value = in_.ReadZigzag();
    COLONNADE_CHECK_DATA(type == ThriftType::kInt32 && value >= 0 && value <= INT32_MAX,
                         "a page header has an impossible number");
    out = static_cast<T>(value);
  }

  void SkipField(ThriftType type, int depth = 0) {
    // A boolean field's value is in its type.
    if (type != ThriftType::kTrue && type != ThriftType::kFalse) SkipValue(type, depth);
  }

 private:
  // Parquet's own headers nest three deep.
  static constexpr int kMaxDepth = 16;

  void SkipValue(ThriftType type, int depth) {
    COLONNADE_CHECK_DATA(depth < kMaxDepth, "a page header nests too deeply");
    switch (type) {
      case ThriftType::kTrue:
      case ThriftType::kFalse:
      case ThriftType::kByte:
        in_.Take(1);
        break;
      case ThriftType::kInt16:
      case ThriftType::kInt32:
      case ThriftType::kInt64:
        in_.ReadVarint();
        break;
      case ThriftType::kDouble:
        in_.Take(8);
        break;
      case ThriftType::kBinary:
        in_.Take(in_.ReadVarint());
        break;
      case ThriftType::kList:
      case ThriftType::kSet:
        return SkipList(depth);
      case ThriftType::kMap:
        return SkipMap(depth);
      case ThriftType::kStruct:
        return ReadStruct([&](int, ThriftType field) { SkipField(field, depth + 1); });
      default:
        ThrowCorruptData("a page header has a field of no known type");
    }
  }

  void SkipList(int depth) {
    const uint8_t head = in_.ReadByte();
    for (uint64_t left = head >> 4 == 15 ? in_.ReadVarint() : head >> 4; left > 0; --left)
      SkipValue(static_cast<ThriftType>(head & 15), depth + 1);
  }

  void SkipMap(int depth) {
    uint64_t left = in_.ReadVarint();
    for (const uint8_t types = left > 0 ? in_.ReadByte() : 0; left > 0; --left) {
      SkipValue(static_cast<ThriftType>(types >> 4), depth + 1);
      SkipValue(static_cast<ThriftType>(types & 15), depth + 1);
    }
  }

  ByteCursor in_;
};

// A DataPageHeader, or a DictionaryPageHeader, whose first two fields are the same.
void ReadDetails(ThriftReader& in, PageHeader& header) {
  in.ReadStruct([&](int id, ThriftType type) {
    if (id == 1) return in.ReadNumber(type, header.value_count);
    if (id == 2) return in.ReadNumber(type, header.encoding);
    if (id == 3 && type == ThriftType::kInt32) return in.ReadNumber(type, header.level_encoding);
    in.SkipField(type);
  });
}

void ReadDetailsV2(ThriftReader& in, PageHeader& header) {
  in.ReadStruct([&](int id, ThriftType type) {
    if (id == 1) return in.ReadNumber(type, header.value_count);
    if (id == 4) return in.ReadNumber(type, header.encoding);
    if (id == 5) return in.ReadNumber(type, header.definition_level_bytes);
    if (id == 6) return in.ReadNumber(type, header.repetition_level_bytes);
    if (id == 7) header.is_compressed = type != ThriftType::kFalse;
    in.SkipField(type);
  });
}

}  // namespace

PageHeader ParsePageHeader(Bytes bytes) {
  ThriftReader in(bytes);
  PageHeader header{.compressed_bytes = -1};
  in.ReadStruct([&](int id, ThriftType type) {
    if (id == 1) return in.ReadNumber(type, header.type);
    if (id == 2) return in.ReadNumber(type, header.uncompressed_bytes);
    if (id == 3) return in.ReadNumber(type, header.compressed_bytes);
    if ((id == 5 || id == 7) && type == ThriftType::kStruct) return ReadDetails(in, header);
    if (id == 8 && type == ThriftType::kStruct) return ReadDetailsV2(in, header);
    in.SkipField(type);
  });
  COLONNADE_CHECK_DATA(header.compressed_bytes >= 0, "a page header has no size");
  header.header_bytes = static_cast<int32_t>(bytes.size() - in.remaining_bytes());
  return header;
}

}  // namespace colonnade
