#include "client/viewer/calls.h"

#include <google/protobuf/descriptor.pb.h>

#include <chrono>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cpp/client.h"
#include "client/importers/message_reader.h"
#include "client/importers/message_writer.h"
#include "client/viewer/assets.h"
#include "client/viewer/model_files.h"
#include "solvers/rig/chain_authoring.h"
#include "solvers/rig/chain_fixes.h"
#include "solvers/rig/check.h"

namespace sinew::viewer {
namespace {

using Answer = Calls::Answer;

absl::Status NoSuchCall() { return absl::NotFoundError("missing: the viewer has no such call"); }

Answer JsonOf(const google::protobuf::Message& message) {
  return ToJson(message, JsonLayout::kOneLine);
}

template <typename Message>
Answer JsonOf(const absl::StatusOr<Message>& message) {
  return message.ok() ? JsonOf(*message) : message.status();
}

std::string JsonList(const std::vector<std::string>& texts) {
  const auto quote = [](std::string* out, const std::string& text) { *out += JsonString(text); };
  return "[" + absl::StrJoin(texts, ",", quote) + "]";
}

absl::Status ReadBody(const Request& request, google::protobuf::Message& message) {
  const absl::StatusOr<JsonValue> json = ParseJsonTree(request.body, "<page>");
  return json.ok() ? ReadMessage(*json, "<page>", message) : json.status();
}

Answer DescribeApi() {
  google::protobuf::FileDescriptorSet files;
  if (!files.ParseFromString(std::string(Assets().at("schema")))) return NoSuchCall();
  return JsonOf(files);
}

absl::StatusOr<Client> ConnectTo(const std::string& server) {
  if (server.empty()) return absl::FailedPreconditionError("missing: give `sinew view` a --server");
  constexpr std::chrono::seconds kPatience(2);
  return Client::Connect(server, {.connect_timeout = kPatience, .call_timeout = kPatience});
}

// The item of `items` whose index the query has under `key`, or null.
template <typename Items>
auto* ItemAt(Items& items, const Request& request, const std::string& key) {
  int index = 0;
  const bool found =
      absl::SimpleAtoi(request[key], &index) && index >= 0 && std::cmp_less(index, items.size());
  return found ? &items[index] : nullptr;
}

absl::Status EditRig(const Request& request, v1::Rig& rig) {
  const auto stale = [] { return absl::NotFoundError("conflict: the rig has changed; try again"); };
  const std::string action = request["action"];
  if (action == "fix") {
    const std::vector<v1::Fix> fixes = FindFixes(rig);
    const v1::Fix* fix = ItemAt(fixes, request, "fix");
    return fix != nullptr ? ApplyFix(*fix, rig) : stale();
  }
  v1::IkSet* set = ItemAt(*rig.mutable_sets(), request, "set");
  v1::Solver* solver =
      set != nullptr ? ItemAt(*set->mutable_solvers(), request, "solver") : nullptr;
  if (solver == nullptr || !solver->has_chain()) return stale();
  v1::Chain& chain = *solver->mutable_chain();
  if (action == "suggest-hinges") return SuggestHinges(rig, chain).status();
  if (action != "build-chain") return NoSuchCall();
  const bool by_list = chain.root().empty() && !chain.joints().empty();
  const std::string root = by_list ? chain.joints(0).bone() : chain.root();
  const std::string tip = chain.tip();
  return BuildChain(rig, chain, root, tip).status();
}

}  // namespace

std::string Request::operator[](const std::string& key) const {
  const auto entry = query.find(key);
  return entry == query.end() ? "" : entry->second;
}

std::string ToErrorJson(const absl::Status& status) {
  return absl::StrFormat("{\"error\":%s}\n", JsonString(std::string(status.message())));
}

Answer Calls::Get(std::string_view call, const Request& request) {
  if (call == "menu") return Menu();
  if (call == "schema") return DescribeApi();
  if (call == "open") return Open(request);
  if (call == "model") return Model(request);
  if (call == "scenes") return Scenes();
  if (call != "revision") return NoSuchCall();
  return absl::StrFormat(R"({"revision":%s})", JsonString(shelf_.Revision(request["file"])));
}

Answer Calls::Post(std::string_view call, const Request& request) {
  if (call == "play") {
    v1::Scenario scenario;
    if (absl::Status read = ReadBody(request, scenario); !read.ok()) return read;
    return JsonOf(players_.Play(request["player"], scenario));
  }
  v1::Rig rig;
  if (absl::Status read = ReadBody(request, rig); !read.ok()) return read;
  if (call == "check") return JsonOf(CheckRig(rig, types_));
  if (call == "save") return Save(rig);
  if (call != "edit") return NoSuchCall();
  const absl::Status edited = EditRig(request, rig);
  return edited.ok() ? JsonOf(rig) : edited;
}

absl::Status Calls::Watch(const std::string& scene,
                          absl::FunctionRef<bool(const std::string&)> send) {
  const absl::StatusOr<Client> client = ConnectTo(options_.server);
  if (!client.ok()) return client.status();
  WatchStream stream = client->Watch(PageWatchRequest(scene));
  while (true) {
    const auto update = stream.Next(std::chrono::milliseconds(250));
    if (!update.ok()) return update.status();
    const std::optional<v1::WatchResponse>& response = *update;
    const Answer line = response ? JsonOf(*response) : Answer("\n");
    if (!line.ok() || !send(*line)) return line.status();
  }
}

std::string Calls::Menu() const {
  return absl::StrFormat(R"({"files":%s,"demos":%s,"server":%s,"scene":%s,"saveTo":%s})",
                         JsonList(options_.files), JsonList(Shelf::Demos()),
                         JsonString(options_.server), JsonString(options_.scene),
                         JsonString(options_.save_to));
}

Answer Calls::Open(const Request& request) const {
  const absl::StatusOr<OpenedFile> file = shelf_.Open(request["file"]);
  if (!file.ok()) return file.status();
  v1::CheckRigResponse report;
  report.mutable_problems()->Add(file->warnings.begin(), file->warnings.end());
  std::vector<std::string> models;
  models.reserve(file->models.size());
  for (const auto& [rig, path] : file->models) models.push_back(rig);

  const Answer scenario = JsonOf(file->scenario);
  const Answer warnings = JsonOf(report);
  if (!scenario.ok() || !warnings.ok()) return scenario.ok() ? warnings : scenario;
  return absl::StrFormat(R"({"scenario":%s,"warnings":%s,"models":%s})", *scenario, *warnings,
                         JsonList(models));
}

Answer Calls::Model(const Request& request) const {
  const absl::StatusOr<OpenedFile> file = shelf_.Open(request["file"]);
  if (!file.ok()) return file.status();
  const auto model = file->models.find(request["rig"]);
  if (model == file->models.end()) return absl::NotFoundError("missing: that rig has no model");
  const std::string uri = request["part"];
  absl::StatusOr<File> part =
      uri.empty() ? ReadFile(model->second) : ReadModelPart(model->second, uri);
  if (!part.ok()) return part.status();
  return std::move(part->bytes);
}

Answer Calls::Scenes() const {
  const absl::StatusOr<Client> client = ConnectTo(options_.server);
  return client.ok() ? JsonOf(client->ListScenes(v1::ListScenesRequest())) : client.status();
}

Answer Calls::Save(const v1::Rig& rig) const {
  if (options_.save_to.empty()) {
    return absl::FailedPreconditionError("missing: give `sinew view` a file to save to, with -o");
  }
  const Answer json = ToJson(rig, JsonLayout::kIndented);
  const absl::Status written = json.ok() ? WriteFile(options_.save_to, *json) : json.status();
  return written.ok() ? Answer("{}") : written;
}

}  // namespace sinew::viewer
