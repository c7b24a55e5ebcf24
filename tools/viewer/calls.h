// What the page can ask for, apart from HTTP. page/api/http.ts is the other end.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tools/viewer/file_catalog.h"
#include "tools/viewer/options.h"
#include "tools/viewer/tab_scenes.h"

namespace sinew::viewer {

struct Request {
  // Empty if the query lacks it.
  std::string operator[](const std::string& key) const;

  const std::multimap<std::string, std::string>& query;
  const std::string& body;
};

// The answer that stands for a refusal: one line of JSON.
std::string ToErrorJson(const absl::Status& status);

// Any thread may use it. Answers are JSON, except the bytes of a model, a crowd and a take.
class Calls {
 public:
  using Answer = absl::StatusOr<std::string>;

  // Both must outlive it.
  Calls(const Options& options, const Registry& types)
      : options_(options), types_(types), files_(options), tabs_(types) {}

  Answer Get(std::string_view call, const Request& request);
  Answer Post(std::string_view call, const Request& request);
  // Gives `send` a line for each update of a live scene, and an empty one now and then, until it
  // returns false or the watch fails.
  absl::Status Watch(const std::string& scene, absl::FunctionRef<bool(const std::string&)> send);

 private:
  std::string Menu() const;
  Answer Open(const Request& request);
  Answer Model(const Request& request);
  Answer Crowd(const Request& request);
  Answer PostRig(std::string_view call, const Request& request);
  Answer PostScenario(std::string_view call, const Request& request);
  Answer Clips(const Request& request);
  // Gives a rig from the page the clips that it has in the request's file, if that names one.
  absl::Status FillInKeys(const Request& request, const std::string& name, v1::Rig& rig);
  Answer Scenes() const;
  Answer Output(const Request& request) const;
  Answer Save(const Request& request, const google::protobuf::Message& message) const;
  std::string OutputPath(const Request& request) const;

  const Options& options_;
  const Registry& types_;
  FileCatalog files_;
  TabScenes tabs_;
};

}  // namespace sinew::viewer
