#include "tests/support/replication/broadcast.h"

#include <algorithm>
#include <set>

#include "sinew/columns.h"

namespace sinew::test {
namespace {

using Matrix = std::array<std::array<double, 4>, 3>;

Matrix MatrixOf(const Vec3d& t, const Quatd& q, const Vec3d& s) {
  const auto [x, y, z, w] = q;
  const double k = 2 / (x * x + y * y + z * z + w * w);
  return {
      {{s.x * (1 - k * (y * y + z * z)), s.y * k * (x * y - z * w), s.z * k * (x * z + y * w), t.x},
       {s.x * k * (x * y + z * w), s.y * (1 - k * (x * x + z * z)), s.z * k * (y * z - x * w), t.y},
       {s.x * k * (x * z - y * w), s.y * k * (y * z + x * w), s.z * (1 - k * (x * x + y * y)),
        t.z}}};
}

Matrix Times(const Matrix& a, const Matrix& b) {
  Matrix product{};
  for (size_t row = 0; row < 3; ++row) {
    product[row][3] = a[row][3];
    for (size_t column = 0; column < 4; ++column) {
      for (size_t i = 0; i < 3; ++i) product[row][column] += a[row][i] * b[i][column];
    }
  }
  return product;
}

}  // namespace

Joints PlaceJoints(const v1::Rig& rig, const replication::Pose& pose) {
  std::map<std::string_view, Matrix> placed = {
      {"", MatrixOf(pose.root.translation, pose.root.rotation, pose.root.scale)}};
  Joints joints;
  while (std::ssize(joints) < rig.bones_size()) {
    for (size_t i = 0; std::cmp_less(i, rig.bones_size()); ++i) {
      const v1::Bone& bone = rig.bones(static_cast<int>(i));
      if (placed.contains(bone.name()) || !placed.contains(bone.parent())) continue;
      const float* q = &pose.rotations[4 * i];
      const float* t = &pose.translations[3 * i];
      const float* s = &pose.scales[3 * i];
      const Matrix& world = placed[bone.name()] =
          Times(placed.at(bone.parent()),
                MatrixOf({t[0], t[1], t[2]}, {q[0], q[1], q[2], q[3]}, {s[0], s[1], s[2]}));
      joints[bone.name()] = {world[0][3], world[1][3], world[2][3]};
    }
  }
  return joints;
}

Broadcast::Broadcast(const v1::Scene& description, const BroadcastOptions& options)
    : scene(Must(Scene::Create(description))),
      source(Must(replication::Source::Create(description, options.source))),
      encoder(source),
      decoder(Must(replication::Decoder::Create(encoder.Setup(), options.decoder))),
      down(options.conditions, options.seed),
      up(options.conditions, ~options.seed),
      options_(options),
      metres_per_unit_(description.has_metres_per_unit() ? description.metres_per_unit() : 1),
      rigs_(description.rigs().begin(), description.rigs().end()) {}

const replication::View& Broadcast::Step(const v1::Tick& tick) {
  Must(source.Add(tick, *Must(scene->Step(tick))));
  for (const auto& [name, rig] : tick.rigs()) rigs_[name] = rig;
  if (!tick.rigs().empty()) Must(decoder.Update(encoder.Setup()));
  if (options_.judged) RecordTruth();
  for (const std::string& acknowledgement : up.TakeArrived(now())) {
    if (on_acknowledgement) on_acknowledgement(acknowledgement);
    Must(encoder.Acknowledge(acknowledgement));
  }
  if ((scene->last_number() - 1) % options_.ticks_per_packet == 0) Send();
  Receive();
  return view_ = Must(decoder.Sample(now()));
}

void Broadcast::RecordTruth() {
  std::set<std::string> names;
  for (const auto& [name, rig] : rigs_) {
    for (const v1::Bone& bone : rig.bones()) names.insert(bone.name());
  }
  v1::Output output;
  output.set_bones(v1::Output::NONE);
  output.set_form(v1::Output::BLOCKS);
  output.mutable_world()->Add(names.begin(), names.end());
  const v1::Frame frame = Must(scene->Inspect(output, options_.sample));
  for (const v1::ResultBlock& block : frame.blocks()) {
    const double* at = ReadColumn<double>(block.world_positions()).data();
    for (const uint64_t id : ReadColumn<uint64_t>(block.ids())) {
      Joints& joints = truth_[scene->last_number()][id];
      for (const std::string& name : block.world()) {
        joints[name] = {at[0], at[1], at[2]};
        at += 3;
      }
    }
  }
  constexpr size_t kTicksKept = 300;
  if (truth_.size() > kTicksKept) truth_.erase(truth_.begin());
}

void Broadcast::Send() {
  for (int i = 0; i < options_.most_packets; ++i) {
    const std::string packet(Must(encoder.Encode(options_.max_bytes)));
    if (packet.empty()) return;
    packets.push_back(packet);
    bytes_sent += packet.size();
    tick_of_packet_[packet] = scene->last_number();
    down.Send(packet, now());
  }
}

void Broadcast::Receive() {
  for (const std::string& packet : down.TakeArrived(now())) {
    if (on_packet) on_packet(packet);
    Must(decoder.Receive(packet, now()));
    up.Send(decoder.Acknowledgement(), now());
    // A character that was not in the packet would be between two that were.
    if (!options_.judged || options_.most_packets > 1) continue;
    const replication::View view = Must(decoder.SampleAt({tick_of_packet_.at(packet)}));
    if (view.moment.tick != tick_of_packet_.at(packet)) continue;
    for (const replication::Pose& pose : view.poses) {
      worst_error = std::max(worst_error, ErrorOf(pose));
      ++poses_judged;
    }
  }
}

Joints Broadcast::TrueJoints(uint64_t id, const replication::Moment& moment) const {
  Joints joints = truth_.at(moment.tick).at(id);
  if (moment.fraction == 0) return joints;
  const Joints& next = truth_.at(moment.tick + 1).at(id);
  for (auto& [name, at] : joints) at = at + (next.at(name) - at) * moment.fraction;
  return joints;
}

double Broadcast::ErrorOf(const replication::Pose& pose) const {
  const Joints truth = TrueJoints(pose.id, pose.moment);
  double worst = 0;
  for (const auto& [name, at] : PlaceJoints(rig(pose.rig), pose)) {
    worst = std::max(worst, Length(at - truth.at(name)));
  }
  return worst * metres_per_unit_;
}

}  // namespace sinew::test
