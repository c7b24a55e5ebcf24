#include "solvers/rig/unknown_content.h"

#include <google/protobuf/unknown_field_set.h>

#include <vector>

#include "absl/strings/str_cat.h"
#include "solvers/base/values.h"

namespace sinew {

void CheckForUnknownContent(const google::protobuf::Message& message, const Path& path,
                            Problems& problems) {
  using google::protobuf::FieldDescriptor;
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  const google::protobuf::UnknownFieldSet& unknown = reflection.GetUnknownFields(message);
  if (!unknown.empty()) {
    problems.Warning(code::kUnknownField, path,
                     absl::StrCat("this version has no field number ", unknown.field(0).number(),
                                  " here, and ignores it; upgrade, or leave it out"));
  }

  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->is_map()) continue;  // They hold plain values, and have no order to report in.
    if (field->cpp_type() == FieldDescriptor::CPPTYPE_ENUM && !field->is_repeated()) {
      CheckEnum(reflection.GetEnumValue(message, field), field->enum_type(),
                path.Field(field->name()), problems);
    }
    if (field->cpp_type() != FieldDescriptor::CPPTYPE_MESSAGE) continue;
    if (!field->is_repeated()) {
      CheckForUnknownContent(reflection.GetMessage(message, field), path.Field(field->name()),
                             problems);
      continue;
    }
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      CheckForUnknownContent(reflection.GetRepeatedMessage(message, field, i),
                             path.Item(field->name(), i), problems);
    }
  }
}

}  // namespace sinew
