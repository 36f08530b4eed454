#include "server/service/wire.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

namespace earmark::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

// A real request has a field for every hundred bytes at most, and the smallest has a few dozen.
constexpr std::size_t kBytesPerField = 32;
constexpr std::size_t kSpareFields = 20'000;

// Counts fields down from `left`. False if that runs out, or if the bytes are no message. No
// request's type holds itself, so the depth is bounded.
bool CountFields(CodedInputStream& input, const Descriptor& type, std::size_t& left) {
  while (const std::uint32_t tag = input.ReadTag()) {
    const WireFormatLite::WireType kind = WireFormatLite::GetTagWireType(tag);
    if (kind == WireFormatLite::WIRETYPE_START_GROUP) return false;  // Proto3 has none.
    // Floats may come one by one, and then take no more room than on the wire.
    if (kind != WireFormatLite::WIRETYPE_FIXED32 && --left == 0) return false;
    const FieldDescriptor* field = type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
    if (kind != WireFormatLite::WIRETYPE_LENGTH_DELIMITED || field == nullptr ||
        field->message_type() == nullptr) {
      if (!WireFormatLite::SkipField(&input, tag)) return false;
      continue;
    }
    const CodedInputStream::Limit outer = input.ReadLengthAndPushLimit();
    if (!CountFields(input, *field->message_type(), left)) return false;
    input.PopLimit(outer);
  }
  return input.ConsumedEntireMessage();
}

}  // namespace

absl::Status ParseRequest(std::string_view bytes, google::protobuf::Message& request) {
  const auto size = static_cast<int>(bytes.size());
  CodedInputStream input(reinterpret_cast<const std::uint8_t*>(bytes.data()), size);
  std::size_t left = kSpareFields + bytes.size() / kBytesPerField;
  if (CountFields(input, *request.GetDescriptor(), left) &&
      request.ParseFromArray(bytes.data(), size)) {
    return absl::OkStatus();
  }
  if (left == 0) return Error(kMalformedRequest, "the request has too many fields for its size");
  return Error(kMalformedRequest, "the request is no {}, or has text that is not UTF-8",
               request.GetTypeName());
}

}  // namespace earmark::server
