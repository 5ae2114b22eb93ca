#include "plan/message.h"

#include <protozero/pbf_reader.hpp>

#include "common/error.h"

namespace colonnade::plan {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

pbf_reader ReaderOf(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

Message TakeMessage(pbf_reader& reader) {
  const protozero::data_view view = reader.get_view();
  return Message({view.data(), view.size()});
}

}  // namespace

bool Message::Has(int field) const { return ReaderOf(bytes_).next(field); }

int Message::FirstField() const {
  pbf_reader reader = ReaderOf(bytes_);
  return reader.next() ? static_cast<int>(reader.tag()) : 0;
}

int64_t Message::Int(int field) const {
  pbf_reader reader = ReaderOf(bytes_);
  if (!reader.next(field)) return 0;
  if (reader.has_wire_type(pbf_wire_type::fixed32)) return reader.get_fixed32();
  if (reader.has_wire_type(pbf_wire_type::fixed64)) return reader.get_sfixed64();
  COLONNADE_CHECK(reader.has_wire_type(pbf_wire_type::varint), "a plan's number is one");
  return reader.get_int64();
}

std::vector<int> Message::PackedInts(int field) const {
  pbf_reader reader = ReaderOf(bytes_);
  if (!reader.next(field, pbf_wire_type::length_delimited)) return {};
  const auto values = reader.get_packed_int32();
  return {values.begin(), values.end()};
}

Message Message::Child(int field) const {
  pbf_reader reader = ReaderOf(bytes_);
  return reader.next(field, pbf_wire_type::length_delimited) ? TakeMessage(reader) : Message();
}

std::vector<Message> Message::Children(int field) const {
  std::vector<Message> children;
  pbf_reader reader = ReaderOf(bytes_);
  while (reader.next(field, pbf_wire_type::length_delimited))
    children.push_back(TakeMessage(reader));
  return children;
}

}  // namespace colonnade::plan
