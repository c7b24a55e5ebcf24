#include "tests/fuzz/mutator.h"

#include <google/protobuf/reflection.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "solvers/format/seal.h"

namespace sinew::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// The ends of the engine's ranges, and of floats.
constexpr auto kEdgeNumbers = std::to_array<double>(
    {0,     1,   0.5, 2,   90,   180,  360,  720,  1e-3, 1e-6,  1e-12,     1e-20, 1e-38,
     1e-45, 1e3, 1e6, 1e9, 1e12, 1e13, 1e19, 1e30, 3e38, 1e300, kInfinity, NAN});
constexpr auto kEdgeIntegers = std::to_array<uint64_t>(
    {0, 1, 2, 3, 4, 7, 8, 9, 16, 17, 100, 255, 256, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX});

float AsFloat(double number) {
  return static_cast<float>(std::abs(number) > 3.4e38 ? number * kInfinity : number);
}

template <typename Value>
void Overwrite(std::string& bytes, size_t item, Value value) {
  if ((item + 1) * sizeof(Value) > bytes.size()) return;
  std::memcpy(&bytes[item * sizeof(Value)], &value, sizeof(Value));
}

// Adds a copy of the item at `index`, or a default one if that is -1.
void AddItem(Message& message, const FieldDescriptor& field, int index) {
  const Reflection& in = *message.GetReflection();
  const auto add = [&]<typename Value>(Value value) {
    const auto items = in.GetMutableRepeatedFieldRef<Value>(&message, &field);
    items.Add(index < 0 ? value : items.Get(index));
  };
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
    case FieldDescriptor::CPPTYPE_ENUM:
      return add(int32_t{0});
    case FieldDescriptor::CPPTYPE_INT64:
      return add(int64_t{0});
    case FieldDescriptor::CPPTYPE_UINT32:
      return add(uint32_t{0});
    case FieldDescriptor::CPPTYPE_UINT64:
      return add(uint64_t{0});
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return add(0.0);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return add(0.0F);
    case FieldDescriptor::CPPTYPE_BOOL:
      return add(false);
    case FieldDescriptor::CPPTYPE_STRING:
      return add(std::string());
    case FieldDescriptor::CPPTYPE_MESSAGE:
      Message& added = *in.AddMessage(&message, &field);
      if (index >= 0) added.CopyFrom(in.GetRepeatedMessage(message, &field, index));
  }
}

std::vector<const FieldDescriptor*> FieldsThatAreSet(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

}  // namespace

void Mutator::ListParts(Message& message, PartsByType& parts) {
  const Reflection& in = *message.GetReflection();
  parts[message.GetDescriptor()->full_name()].push_back(&message);
  for (const Field* field : FieldsThatAreSet(message)) {
    if (field->cpp_type() != Field::CPPTYPE_MESSAGE) continue;
    if (!field->is_repeated()) ListParts(*in.MutableMessage(&message, field), parts);
    for (int i = 0; field->is_repeated() && i < in.FieldSize(message, field); ++i) {
      ListParts(*in.MutableRepeatedMessage(&message, field, i), parts);
    }
  }
}

void Mutator::ListWords(const PartsByType& parts) {
  words_ = {{"", {""}}};
  for (const auto& [type, messages] : parts) {
    for (const Message* message : messages) {
      const Reflection& in = *message->GetReflection();
      for (const Field* field : FieldsThatAreSet(*message)) {
        if (field->type() != Field::TYPE_STRING) continue;
        words_[field->full_name()].push_back(
            field->is_repeated()
                ? in.GetRepeatedString(*message, field,
                                       static_cast<int>(Below(in.FieldSize(*message, field))))
                : in.GetString(*message, field));
      }
    }
  }
}

void Mutator::AddDonor(Message& message) { ListParts(message, donors_); }

void Mutator::Mutate(Message& whole, Message& part) {
  // A type is chosen first, or the many bones would leave little for the few solvers.
  PartsByType parts;
  ListParts(part, parts);
  Message& message = *Pick(Pick(parts).second);
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  if (type.field_count() == 0) return;
  const std::vector<const Field*> set = FieldsThatAreSet(message);
  const Field& field = !set.empty() && OneIn(2)
                           ? *Pick(set)
                           : *type.field(static_cast<int>(Below(type.field_count())));

  if (field.type() == Field::TYPE_STRING || field.type() == Field::TYPE_MESSAGE) {
    if (&whole != &part) ListParts(whole, parts);
    ListWords(parts);
  }
  if (field.is_repeated()) {
    MutateList(message, field);
  } else if (OneIn(8)) {
    message.GetReflection()->ClearField(&message, &field);
  } else {
    MutateValue(message, field, -1);
  }
}

void Mutator::MutateList(Message& message, const Field& field) {
  const Reflection& in = *message.GetReflection();
  const int size = in.FieldSize(message, &field);
  const auto any = [&] { return static_cast<int>(Below(size)); };
  switch (size == 0 ? 0 : Below(7)) {
    case 0:
      AddItem(message, field, -1);
      return MutateValue(message, field, size);
    case 1:
      in.SwapElements(&message, &field, any(), size - 1);
      return in.RemoveLast(&message, &field);
    case 2:
      return in.SwapElements(&message, &field, any(), any());
    case 3:
      for (size_t copies = OneIn(4) ? 1 + Below(20) : 1; copies > 0; --copies) {
        AddItem(message, field, any());
      }
      return;
    default:
      return MutateValue(message, field, any());
  }
}

void Mutator::MutateValue(Message& message, const Field& field, int index) {
  const Reflection& in = *message.GetReflection();
  const auto change = [&](auto get, auto set, auto get_item, auto set_item, const auto& renew) {
    if (index < 0) return (in.*set)(&message, &field, renew((in.*get)(message, &field)));
    (in.*set_item)(&message, &field, index, renew((in.*get_item)(message, &field, index)));
  };
  const auto integer = [&]<typename Value>(Value old) {
    return static_cast<Value>(NewInteger(static_cast<uint64_t>(old)));
  };
#define SINEW_ACCESSORS(Type)                                                     \
  &Reflection::Get##Type, &Reflection::Set##Type, &Reflection::GetRepeated##Type, \
      &Reflection::SetRepeated##Type
  switch (field.cpp_type()) {
    case Field::CPPTYPE_INT32:
      return change(SINEW_ACCESSORS(Int32), integer);
    case Field::CPPTYPE_INT64:
      return change(SINEW_ACCESSORS(Int64), integer);
    case Field::CPPTYPE_UINT32:
      return change(SINEW_ACCESSORS(UInt32), integer);
    case Field::CPPTYPE_UINT64:
      return change(SINEW_ACCESSORS(UInt64), integer);
    case Field::CPPTYPE_DOUBLE:
      return change(SINEW_ACCESSORS(Double), [&](double old) { return NewNumber(old); });
    case Field::CPPTYPE_FLOAT:
      return change(SINEW_ACCESSORS(Float), [&](float old) { return AsFloat(NewNumber(old)); });
    case Field::CPPTYPE_BOOL:
      return change(SINEW_ACCESSORS(Bool), [](bool old) { return !old; });
    case Field::CPPTYPE_ENUM:
      return change(SINEW_ACCESSORS(EnumValue), [&](int) {
        return OneIn(20) ? 99 : static_cast<int>(Below(field.enum_type()->value_count()));
      });
    case Field::CPPTYPE_STRING:
      return change(SINEW_ACCESSORS(String), [&](std::string old) {
        return field.type() == Field::TYPE_BYTES ? NewBytes(std::move(old))
                                                 : NewText(field, std::move(old));
      });
    case Field::CPPTYPE_MESSAGE:
      break;
  }
#undef SINEW_ACCESSORS

  Message& part = index < 0 ? *in.MutableMessage(&message, &field)
                            : *in.MutableRepeatedMessage(&message, &field, index);
  const auto donors = donors_.find(field.message_type()->full_name());
  if (donors != donors_.end() && !OneIn(3)) return part.CopyFrom(*Pick(donors->second));
  for (int i = 0; i < part.GetDescriptor()->field_count(); ++i) {
    const Field& inner = *part.GetDescriptor()->field(i);
    const bool plain = !inner.is_repeated() && inner.type() != Field::TYPE_MESSAGE;
    if (plain && (field.is_map() || OneIn(2))) MutateValue(part, inner, -1);
  }
}

double Mutator::NewNumber(double old) {
  const double sign = OneIn(4) ? -1 : 1;
  const double fraction = static_cast<double>(Below(1000)) / 1000;
  switch (Below(5)) {
    case 0:
      return sign * fraction;
    case 1:
      return sign * old * (0.5 + fraction);
    case 2:
      return old + sign * fraction * 1e-3;
    default:
      return sign * Pick(kEdgeNumbers);
  }
}

uint64_t Mutator::NewInteger(uint64_t old) {
  return OneIn(3) ? Pick(kEdgeIntegers) : OneIn(2) ? Below(8) : old + Below(3) - 1;
}

std::string Mutator::NewText(const Field& field, std::string text) {
  if (OneIn(8)) {
    Scramble(text);
    for (char& byte : text) byte &= 0x7F;  // Only UTF-8 parses.
    return text;
  }
  const auto same_field = words_.find(field.full_name());
  return Pick(same_field != words_.end() && OneIn(3) ? same_field->second : Pick(words_).second);
}

std::string Mutator::NewBytes(std::string bytes) {
  // Sealed again, or its checksum would hide the loader.
  const Unsealed state = Unseal(kSessionFormat, bytes);
  if (state.fault == Unsealed::Fault::kNone && !OneIn(16)) {
    bytes = NewBytes(std::string(state.contents));
    Seal(kSessionFormat, bytes);
    return bytes;
  }
  // Columns are aligned, and a saved session's numbers are not.
  const size_t skipped = OneIn(2) ? 0 : std::min(Below(8), bytes.size());
  std::string tail = bytes.substr(skipped);
  const size_t word = Below(tail.size() / 4 + 1);
  switch (bytes.empty() ? 0 : Below(6)) {
    case 0:  // Rows of some usual width.
      bytes.resize((1 + Below(6)) * Pick(std::array<size_t, 6>{1, 4, 8, 12, 16, 24}));
      return bytes;
    case 1:
      Overwrite(tail, word, AsFloat(NewNumber(1)));
      break;
    case 2:
      Overwrite(tail, word / 2, NewNumber(1));
      break;
    case 3:
      Overwrite(tail, word, static_cast<uint32_t>(NewInteger(1)));
      break;
    default:
      Scramble(tail);
  }
  return bytes.substr(0, skipped) + tail;
}

void Mutator::Scramble(std::string& bytes) {
  const size_t size = bytes.size();
  bytes.resize(size + (size == 0 || OneIn(4) ? 1 + Below(40) : 0), 'x');
  if (mutate_bytes_ == nullptr) return;
  bytes.resize(mutate_bytes_(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
}

}  // namespace sinew::fuzz
