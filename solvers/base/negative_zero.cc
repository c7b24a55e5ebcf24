#include "solvers/base/negative_zero.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/reflection.h>

#include <cmath>
#include <vector>

namespace sinew {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

bool IsNegativeZero(double number) { return number == 0 && std::signbit(number); }

template <typename Number>
void ClearInList(Message& message, const FieldDescriptor* field) {
  const auto numbers = message.GetReflection()->GetMutableRepeatedFieldRef<Number>(&message, field);
  for (int i = 0, count = numbers.size(); i < count; ++i) {
    if (IsNegativeZero(numbers.Get(i))) numbers.Set(i, 0);
  }
}

}  // namespace

void ClearNegativeZeros(Message& message) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const bool is_list = field->is_repeated();
    if (field->cpp_type() == FieldDescriptor::CPPTYPE_FLOAT) {
      if (is_list) {
        ClearInList<float>(message, field);
      } else if (IsNegativeZero(reflection.GetFloat(message, field))) {
        reflection.SetFloat(&message, field, 0);
      }
    } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_DOUBLE) {
      if (is_list) {
        ClearInList<double>(message, field);
      } else if (IsNegativeZero(reflection.GetDouble(message, field))) {
        reflection.SetDouble(&message, field, 0);
      }
    } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) {
      // Reflection keeps a second copy of a map that it has walked, so one of texts is left alone.
      if (field->is_map() &&
          field->message_type()->map_value()->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
        continue;
      }
      if (!is_list) ClearNegativeZeros(*reflection.MutableMessage(&message, field));
      for (int i = 0; is_list && i < reflection.FieldSize(message, field); ++i) {
        ClearNegativeZeros(*reflection.MutableRepeatedMessage(&message, field, i));
      }
    }
  }
}

}  // namespace sinew
