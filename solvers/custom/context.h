// Reads the settings of a custom processor or solver, and refuses bad ones by path.
#pragma once

#include <google/protobuf/struct.pb.h>

#include <string>
#include <vector>

#include "solvers/base/values.h"

namespace sinew {

// Each reader returns `otherwise` for a key that is absent. It reports a bad value and returns a
// harmless one, so that a constructor needs no error handling: the rig is refused afterwards.
class CustomSettings {
 public:
  // `path` is that of the Custom message. All three must outlive this.
  CustomSettings(const google::protobuf::Struct& values, const Path& path, Problems& problems)
      : values_(values), path_(path), problems_(problems) {}

  bool Has(const std::string& key);
  double Number(const std::string& key, double otherwise, const Range& range = kFloatRange);
  bool Flag(const std::string& key, bool otherwise);
  std::string Text(const std::string& key, const std::string& otherwise = "");
  // A list of strings.
  std::vector<std::string> Texts(const std::string& key);
  // Written as {"x": 1, "y": 2, "z": 3}; a part that is left out is 0.
  Vec3d Vector(const std::string& key, const Vec3d& otherwise, const Range& range = kPositionRange);

  // Refuses the rig. `why` gives the cause, then the mend.
  void Refuse(const std::string& key, const std::string& why);

  // For the engine: reports the keys that nothing asked for.
  void RefuseUnreadKeys();

 protected:
  // It points to `key`.
  Path PathOf(const std::string& key) const { return path_.Entry("settings", key); }

 private:
  using Value = google::protobuf::Value;

  // Null if it is absent or, after an error, of another kind.
  const Value* Find(const std::string& key, Value::KindCase kind);
  bool IsOfKind(const Value& value, Value::KindCase kind, const Path& path);

  const google::protobuf::Struct& values_;
  const Path& path_;
  Problems& problems_;
  std::vector<std::string> asked_;
};

}  // namespace sinew
