#include "tools/viewer/calls.h"

#include <google/protobuf/descriptor.pb.h>

#include <chrono>
#include <filesystem>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "sinew/client/client.h"
#include "sinew/engine/chain_authoring.h"
#include "sinew/engine/chain_fixes.h"
#include "sinew/engine/check.h"
#include "solvers/format/quote.h"
#include "solvers/format/seal.h"
#include "tools/importers/fbx/fbx.h"
#include "tools/importers/json/message_reader.h"
#include "tools/importers/json/message_writer.h"
#include "tools/viewer/assets.h"
#include "tools/viewer/clip_keys.h"
#include "tools/viewer/conversions.h"
#include "tools/viewer/model_files.h"
#include "tools/viewer/output_files.h"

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

Answer JsonWithoutKeys(v1::WatchResponse& response) {
  if (response.has_scene()) StripKeys(*response.mutable_scene());
  return JsonOf(response);
}

std::string JsonList(const std::vector<std::string>& texts) {
  const auto quote = [](std::string* out, const std::string& text) { *out += JsonString(text); };
  return "[" + absl::StrJoin(texts, ",", quote) + "]";
}

absl::Status ReadBody(const Request& request, google::protobuf::Message& message) {
  const absl::StatusOr<JsonValue> json = ParseJsonTree(request.body, "<page>");
  return json.ok() ? ReadMessage(*json, "<page>", message) : json.status();
}

// Tells a file from one of the same name that another run was given.
std::string FullPath(const std::string& name) {
  std::error_code not_a_file;
  const std::string path = std::filesystem::canonical(name, not_a_file);
  return not_a_file ? name : path;
}

Answer DescribeApi() {
  google::protobuf::FileDescriptorSet files;
  if (!files.ParseFromString(std::string(Assets().at("schema")))) return NoSuchCall();
  return JsonOf(files);
}

absl::StatusOr<Client> ConnectTo(const Options& options) {
  if (options.server.empty()) {
    return absl::FailedPreconditionError("missing: give `sinew view` a --server");
  }
  ClientOptions client = options.client;
  client.connect_timeout = client.call_timeout = std::chrono::seconds(2);
  return Client::Connect(options.server, client);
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
  if (call == "crowd") return Crowd(request);
  if (call == "scenes") return Scenes();
  if (call == "output") return Output(request);
  if (call != "revision") return NoSuchCall();
  return absl::StrFormat(R"({"revision":%s})", JsonString(files_.Revision(request["file"])));
}

Answer Calls::Post(std::string_view call, const Request& request) {
  if (call == "clips") return Clips(request);
  if (call == "level") return JsonOf(GroundOf({request["name"], request.body}));
  const bool is_scenario = call == "play" || call == "take" || request["kind"] == "scenario";
  return is_scenario ? PostScenario(call, request) : PostRig(call, request);
}

Answer Calls::PostRig(std::string_view call, const Request& request) {
  v1::Rig rig;
  if (absl::Status read = ReadBody(request, rig); !read.ok()) return read;
  if (absl::Status found = FillInKeys(request, request["rig"], rig); !found.ok()) return found;
  if (call == "check") return JsonOf(CheckRig(rig, types_));
  if (call == "save") return Save(request, rig);
  if (call == "export") return ToJson(rig, JsonLayout::kIndented);
  if (call != "edit") return NoSuchCall();
  const absl::Status edited = EditRig(request, rig);
  StripKeys(rig);
  return edited.ok() ? JsonOf(rig) : edited;
}

absl::Status Calls::Watch(const std::string& scene,
                          absl::FunctionRef<bool(const std::string&)> send) {
  const absl::StatusOr<Client> client = ConnectTo(options_);
  if (!client.ok()) return client.status();
  WatchStream stream = client->Watch(PageWatchRequest(scene));
  while (true) {
    auto update = stream.Next(std::chrono::milliseconds(250));
    if (!update.ok()) return update.status();
    std::optional<v1::WatchResponse>& response = *update;
    const Answer line = response ? JsonWithoutKeys(*response) : Answer("\n");
    if (!line.ok() || !send(*line)) return line.status();
  }
}

std::string Calls::Menu() const {
  return absl::StrFormat(
      R"({"files":%s,"demos":%s,"server":%s,"scene":%s,"outputs":{"rig":%s,"scenario":%s}})",
      JsonList(files_.Files()), JsonList(FileCatalog::Demos()), JsonString(options_.server),
      JsonString(options_.scene), JsonString(options_.save_to),
      JsonString(ScenarioOutput(options_)));
}

Answer Calls::Open(const Request& request) {
  const auto opened = files_.Open(request["file"]);
  if (!opened.ok()) return opened.status();
  const OpenedFile& file = **opened;
  v1::CheckRigResponse report;
  report.mutable_problems()->Add(file.warnings.begin(), file.warnings.end());
  std::vector<std::string> models;
  models.reserve(file.models.size());
  for (const auto& [rig, path] : file.models) models.push_back(rig);

  v1::Scenario stripped = file.scenario;
  if (stripped.has_scene()) StripKeys(*stripped.mutable_scene());
  const Answer scenario = JsonOf(stripped);
  const Answer warnings = JsonOf(report);
  if (!scenario.ok() || !warnings.ok()) return scenario.ok() ? warnings : scenario;
  return absl::StrFormat(
      R"({"scenario":%s,"warnings":%s,"models":%s,"isRig":%s,"path":%s,"fingerprint":%s})",
      *scenario, *warnings, JsonList(models), file.is_rig ? "true" : "false",
      JsonString(FullPath(request["file"])), JsonString(file.fingerprint));
}

Answer Calls::Model(const Request& request) {
  const auto file = files_.LastOpened(request["file"]);
  if (!file.ok()) return file.status();
  const std::map<std::string, std::string>& models = (*file)->models;
  const auto model = models.find(request["rig"]);
  if (model == models.end()) return absl::NotFoundError("missing: that rig has no model");
  const std::string uri = request["part"];
  absl::StatusOr<File> part =
      uri.empty() ? ReadAsGltf(model->second) : ReadModelPart(model->second, uri);
  if (!part.ok()) return part.status();
  return std::move(part->bytes);
}

Answer Calls::Crowd(const Request& request) {
  const absl::StatusOr<v1::Frame> frame = tabs_.Crowd(request["player"]);
  return frame.ok() ? Answer(SortedBytes(*frame)) : frame.status();
}

Answer Calls::Clips(const Request& request) {
  const auto file = files_.LastOpened(request["file"]);
  if (!file.ok()) return file.status();
  const auto& rigs = (*file)->scenario.scene().rigs();
  const auto rig = rigs.find(request["rig"]);
  if (rig == rigs.end()) return absl::NotFoundError("missing: the file has no such rig");
  return JsonOf(ClipsFor(rig->second, {request["name"], request.body}));
}

Answer Calls::PostScenario(std::string_view call, const Request& request) {
  v1::Scenario scenario;
  if (absl::Status read = ReadBody(request, scenario); !read.ok()) return read;
  if (scenario.has_scene()) {
    for (auto& [name, rig] : *scenario.mutable_scene()->mutable_rigs()) {
      if (absl::Status found = FillInKeys(request, name, rig); !found.ok()) return found;
    }
  }
  if (call == "save") return Save(request, scenario);
  if (call == "export") return ToJson(scenario, JsonLayout::kIndented);
  if (call == "take") {
    const auto file = files_.LastOpened(request["file"]);
    return file.ok() ? TakeOf(scenario, types_, (*file)->models) : file.status();
  }
  if (call != "play") return NoSuchCall();
  absl::StatusOr<v1::WatchResponse> seen = tabs_.Play(request["player"], scenario);
  return seen.ok() ? JsonWithoutKeys(*seen) : seen.status();
}

absl::Status Calls::FillInKeys(const Request& request, const std::string& name, v1::Rig& rig) {
  if (request["file"].empty()) return absl::OkStatus();
  const auto file = files_.LastOpened(request["file"]);
  if (file.ok()) RestoreKeys((*file)->scenario.scene(), name, rig);
  return file.status();
}

Answer Calls::Scenes() const {
  const absl::StatusOr<Client> client = ConnectTo(options_);
  return client.ok() ? JsonOf(client->ListScenes(v1::ListScenesRequest())) : client.status();
}

std::string Calls::OutputPath(const Request& request) const {
  return request["kind"] == "scenario" ? ScenarioOutput(options_) : options_.save_to;
}

Answer Calls::Output(const Request& request) const {
  return absl::StrFormat(R"({"fingerprint":%s})", JsonString(FingerprintOf(OutputPath(request))));
}

Answer Calls::Save(const Request& request, const google::protobuf::Message& message) const {
  const Answer json = ToJson(message, JsonLayout::kIndented);
  const absl::Status written =
      json.ok() ? ReplaceFile(OutputPath(request), request["over"], *json) : json.status();
  return written.ok() ? Output(request) : written;
}

}  // namespace sinew::viewer
