#include "tests/fuzz/mutator.h"

#include <array>
#include <limits>
#include <string>
#include <vector>

#include <google/protobuf/reflection.h>

namespace earmark::fuzz {
namespace {

using google::protobuf::Message;
using Field = google::protobuf::FieldDescriptor;
using Reflection = google::protobuf::Reflection;

class Mutator {
 public:
  Mutator(ByteMutator mutate_bytes, Random& random)
      : mutate_bytes_(mutate_bytes), random_(random) {}

  void Change(Message& message) {
    const Reflection& reflection = *message.GetReflection();
    const Field* field = Choose(message);
    if (field == nullptr) return;
    if (random_.Chance(0.03)) return reflection.ClearField(&message, field);
    if (field->is_repeated() && reflection.FieldSize(message, field) > 0 && random_.Chance(0.05)) {
      return reflection.RemoveLast(&message, field);
    }
    switch (field->cpp_type()) {
      case Field::CPPTYPE_MESSAGE:
        return Change(Child(message, field));
      case Field::CPPTYPE_STRING:
        return Set<std::string>(message, field, &Reflection::GetString, &Reflection::SetString);
      case Field::CPPTYPE_FLOAT:
        return Set<float>(message, field, &Reflection::GetFloat, &Reflection::SetFloat);
      case Field::CPPTYPE_DOUBLE:
        return Set<double>(message, field, &Reflection::GetDouble, &Reflection::SetDouble);
      case Field::CPPTYPE_INT32:
        return Set<std::int32_t>(message, field, &Reflection::GetInt32, &Reflection::SetInt32);
      case Field::CPPTYPE_INT64:
        return Set<std::int64_t>(message, field, &Reflection::GetInt64, &Reflection::SetInt64);
      case Field::CPPTYPE_UINT32:
        return Set<std::uint32_t>(message, field, &Reflection::GetUInt32, &Reflection::SetUInt32);
      case Field::CPPTYPE_UINT64:
        return Set<std::uint64_t>(message, field, &Reflection::GetUInt64, &Reflection::SetUInt64);
      case Field::CPPTYPE_ENUM:
        return Set<int>(message, field, &Reflection::GetEnumValue, &Reflection::SetEnumValue);
      case Field::CPPTYPE_BOOL:
        return Set<bool>(message, field, &Reflection::GetBool, &Reflection::SetBool);
    }
  }

 private:
  // Mostly one that is set, so that a oneof keeps its choice for long enough to be explored.
  const Field* Choose(const Message& message) {
    std::vector<const Field*> present;
    message.GetReflection()->ListFields(message, &present);
    if (!present.empty() && random_.Chance(0.8)) return random_.Pick(present);
    const auto& type = *message.GetDescriptor();
    if (type.field_count() == 0) return nullptr;
    return type.field(static_cast<int>(random_.Below(type.field_count())));
  }

  Message& Child(Message& message, const Field* field) {
    const Reflection& reflection = *message.GetReflection();
    if (!field->is_repeated()) return *reflection.MutableMessage(&message, field);
    const int size = reflection.FieldSize(message, field);
    if (size == 0) return *reflection.AddMessage(&message, field);
    Message& child =
        *reflection.MutableRepeatedMessage(&message, field, static_cast<int>(random_.Below(size)));
    if (random_.Chance(0.1)) reflection.AddMessage(&message, field)->CopyFrom(child);
    return child;
  }

  template <typename T>
  void Set(Message& message, const Field* field,
           T (Reflection::*get)(const Message&, const Field*) const,
           void (Reflection::*set)(Message*, const Field*, T) const) {
    const Reflection& reflection = *message.GetReflection();
    if (!field->is_repeated()) {
      return (reflection.*set)(&message, field, Changed((reflection.*get)(message, field), *field));
    }
    const auto values = reflection.GetMutableRepeatedFieldRef<T>(&message, field);
    if (values.empty() || random_.Chance(0.05)) values.Add(T{});
    const auto index = static_cast<int>(random_.Below(values.size()));
    values.Set(index, Changed(values.Get(index), *field));
  }

  static bool Changed(bool value, const Field& /*field*/) { return !value; }

  template <typename T>
  T Changed(T value, const Field& /*field*/) {
    using Limits = std::numeric_limits<T>;
    const std::array edges{T{0},
                           T{1},
                           T{2},
                           static_cast<T>(-1),
                           Limits::min(),
                           Limits::max(),
                           Limits::lowest(),
                           Limits::denorm_min(),
                           Limits::infinity(),
                           Limits::quiet_NaN()};
    if (random_.Chance(0.3)) return random_.Pick(edges);
    mutate_bytes_(reinterpret_cast<std::uint8_t*>(&value), sizeof value, sizeof value);
    return value;
  }

  std::string Changed(std::string value, const Field& field) {
    const std::size_t size = value.size();
    value.resize((2 * size) + 8);
    value.resize(mutate_bytes_(reinterpret_cast<std::uint8_t*>(value.data()), size, value.size()));
    // A tensor's bytes must still fill its shape, and text must still be UTF-8.
    if (field.type() == Field::TYPE_STRING) {
      std::erase_if(value, [](unsigned char byte) { return byte > 127; });
    } else if (size > 0 && random_.Chance(0.8)) {
      value.resize(size);
    }
    return value;
  }

  ByteMutator mutate_bytes_;
  Random& random_;
};

}  // namespace

void Mutate(Message& message, ByteMutator mutate_bytes, Random& random) {
  Mutator(mutate_bytes, random).Change(message);
}

}  // namespace earmark::fuzz
