// Parquet's pages: those of a flat or a nested column, under any type that a footer may give it.

#include "common/error.h"
#include "fuzzer.h"
#include "scan/page_writer.h"
#include "scan/parquet_scan.h"

namespace colonnade::testing {
namespace {

using enum PageEncoding;
using enum ParquetType;

struct Column {
  StoredType stored;
  Type type;
  // That of a plain value. Strings have any up to it.
  size_t value_bytes;
  std::vector<PageEncoding> encodings;
};

const std::vector<PageEncoding> kOfIntegers = {kPlain, kDeltaBinaryPacked, kByteStreamSplit};
const std::vector<PageEncoding> kOfFixed = {kPlain, kDeltaByteArray, kByteStreamSplit};
const std::vector<PageEncoding> kOfStrings = {kPlain, kDeltaLengthByteArray, kDeltaByteArray};
const std::vector<Column> kColumns = {
    {{kBoolean}, {TypeKind::kBoolean}, 1, {kPlain, kRle}},
    {{kInt32}, {TypeKind::kInt8}, 4, kOfIntegers},
    {{kInt32}, {TypeKind::kInt32}, 4, kOfIntegers},
    {{kInt32, 0, true}, {TypeKind::kInt64}, 4, kOfIntegers},
    {{kInt32, 0, false, 100}, {TypeKind::kDecimal, 38, 4}, 4, kOfIntegers},
    {{kInt64}, {TypeKind::kInt64}, 8, kOfIntegers},
    {{kInt64, 0, false, 1000}, {TypeKind::kInt64}, 8, kOfIntegers},
    {{kInt96}, {TypeKind::kInt64}, 12, {kPlain}},
    {{kFloat}, {TypeKind::kDouble}, 4, {kPlain, kByteStreamSplit}},
    {{kDouble}, {TypeKind::kDouble}, 8, {kPlain, kByteStreamSplit}},
    {{kFixedLengthByteArray, 2}, {TypeKind::kDecimal, 4, 0}, 2, kOfFixed},
    {{kFixedLengthByteArray, 16}, {TypeKind::kDecimal, 38, 4}, 16, kOfFixed},
    {{kFixedLengthByteArray, 14}, {TypeKind::kString}, 14, kOfFixed},
    {{kByteArray}, {TypeKind::kDecimal, 38, 4}, 16, kOfStrings},
    {{kByteArray}, {TypeKind::kString}, 30, kOfStrings}};
constexpr ParquetCodec kCodecs[] = {ParquetCodec::kUncompressed, ParquetCodec::kSnappy,
                                    ParquetCodec::kHadoopLz4, ParquetCodec::kZstd,
                                    ParquetCodec::kLz4Raw};

// A struct and a map have two leaves, each in half of the bytes.
enum Shape : uint8_t { kRequired, kOptional, kStruct, kList, kMap };
constexpr Shape kShapes[] = {kRequired, kOptional, kStruct, kList, kMap};

int LeafCount(Shape shape) { return shape == kStruct || shape == kMap ? 2 : 1; }

NestedField RootOf(Shape shape, Type leaf_type) {
  using Kind = NestedField::Kind;
  const NestedField leaf{Kind::kLeaf, leaf_type, 1, shape >= kList};
  const Kind kind = shape == kStruct ? Kind::kStruct : shape == kList ? Kind::kList : Kind::kMap;
  return {kind, {TypeKind::kString}, 0, 0, std::vector(LeafCount(shape), leaf)};
}

class OneRowGroup final : public ScanSource {
 public:
  OneRowGroup(RowGroup group, std::string file)
      : group_(std::move(group)), file_(std::move(file)) {}

  std::optional<ScanUnit> Next() override { return std::exchange(group_, std::nullopt); }
  size_t Read(int64_t offset, MutableBytes out) override {
    return file_.copy(reinterpret_cast<char*>(out.data()), out.size(),
                      std::min<size_t>(offset, file_.size()));
  }
  bool Gunzip(Bytes, MutableBytes) override { return false; }
  void ThrowDamaged(const char* problem) override { throw CorruptDataError(problem); }

 private:
  std::optional<ScanUnit> group_;
  std::string file_;
};

// Makes the scan judge a dictionary's entries, and read the next column's rows sparsely.
class KeepEveryNth final : public RowFilter {
 public:
  explicit KeepEveryNth(int32_t stride) : stride_(stride) {}

  std::span<const int> columns() const override { return {&kColumn, 1}; }
  void Apply(const Batch&, Selection& rows) override {
    rows.KeepIf([&](int32_t row) { return row % stride_ == 0; });
  }

 private:
  static constexpr int kColumn = 0;
  int32_t stride_;
};

StoredValue RandomValue(const Column& column, std::mt19937_64& random) {
  std::string value = BytesOf(random() % 40);
  value.resize(column.stored.type == kByteArray ? 1 + random() % column.value_bytes
                                                : column.value_bytes);
  if (column.stored.type == kBoolean) value[0] &= 1;
  return value;
}

}  // namespace

std::vector<std::string> Seeds(FakeTask& task) {
  std::vector<std::string> seeds;
  std::mt19937_64 random(1);
  for (int round = 0; round < 600; ++round) {
    const uint8_t kind = random() % kColumns.size();
    const uint8_t codec = round % 2 == 0 ? 0 : random() % std::size(kCodecs);
    const Shape shape = kShapes[random() % std::size(kShapes)];
    const bool nullable = shape != kRequired;
    const uint8_t row_count = 1 + random() % 255;
    const Column& column = kColumns[kind];
    std::vector<StoredValue> rows(row_count);
    for (StoredValue& row : rows)
      row = nullable && random() % 4 == 0 ? std::nullopt : RandomValue(column, random);
    ChunkWriter writer(task.codecs(), random);
    const ColumnChunk chunk =
        writer.Append(0, column.stored, rows,
                      {.encoding = column.encodings[random() % column.encodings.size()],
                       .dictionary_pages = column.stored.type == kBoolean ? 0 : round % 3,
                       .max_page_rows = 150,
                       .version_2 = shape < kList && random() % 2 == 0,
                       .nullable = nullable,
                       .repeated = shape >= kList,
                       .codec = kCodecs[codec]});
    const std::string pages = writer.file.substr(chunk.offset);
    seeds.push_back(InputOf({kind, codec, shape, row_count, 0,
                             static_cast<uint8_t>(random() % (round % 2 == 0 ? 4 : 256))},
                            LeafCount(shape) == 1 ? pages : pages + pages));
  }
  return seeds;
}

void Parse(FuzzedDataProvider& input, FakeTask& task) {
  const Column column = Pick(input, kColumns);
  const ParquetCodec codec = Pick(input, kCodecs);
  const Shape shape = Pick(input, kShapes);
  int64_t entry_count = input.ConsumeIntegral<uint8_t>();
  entry_count = std::max<int64_t>(1, entry_count + 64 * input.ConsumeIntegral<uint8_t>());
  const int64_t row_count = shape >= kList ? (entry_count + 2) / 3 : entry_count;
  const uint8_t wanted_rows = input.ConsumeIntegral<uint8_t>();
  const int64_t skipped = wanted_rows % 4 * (row_count / 4);
  const int32_t stride = shape < kStruct ? wanted_rows / 4 : 0;
  std::string file = input.ConsumeRemainingBytesAsString();
  const int64_t leaf_bytes = std::ssize(file) / LeafCount(shape);
  RowGroup group{.rows = {{skipped, row_count}}};
  for (int leaf = 0; leaf < LeafCount(shape); ++leaf) {
    group.chunks.push_back({0, column.stored, shape != kRequired, codec, leaf * leaf_bytes,
                            leaf_bytes, 1 * kMiB, shape >= kList, entry_count});
  }
  if (shape >= kStruct) group.nested = {{0, RootOf(shape, column.type)}};
  const Type type = shape >= kStruct ? Type{TypeKind::kString} : column.type;
  Schema schema = {type};
  std::vector<int> outputs = {0};
  std::vector<std::unique_ptr<RowFilter>> filters;
  if (stride > 0) {
    group.chunks.push_back(group.chunks[0]);
    group.chunks[1].output_column = 1;
    schema.push_back(type);
    outputs.push_back(1);
    filters.push_back(std::make_unique<KeepEveryNth>(stride));
  }
  ParquetScan scan(task.NewOperatorContext(), schema, outputs,
                   std::make_unique<OneRowGroup>(std::move(group), std::move(file)),
                   std::move(filters));
  while (const std::optional<Batch> batch = scan.Next())
    std::ranges::for_each(batch->columns, Touch);
}

}  // namespace colonnade::testing
