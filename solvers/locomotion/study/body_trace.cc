#include "solvers/locomotion/study/body_trace.h"

namespace sinew {
namespace {

// The ankles follow these.
enum TracedBone : uint8_t { kTracedPelvis, kTracedTop, kTracedHip, kTracedOtherHip, kTracedAnkles };

BonePath BonesToTrace(const WalkingBody& body, const Compiler& compiler) {
  const WalkingLeg& first = body.legs[0];
  BonePath bones = {body.pelvis, compiler.roles.Find("head").value_or(body.pelvis), first.bones.hip,
                    body.legs[first.stepping.partner].bones.hip};
  for (const WalkingLeg& leg : body.legs) bones.push_back(leg.bones.ankle);
  return bones;
}

// The heading of whatever has `side` on its left.
float HeadingBeside(const Vec3d& side) { return HeadingOf(OnFloor({-side.z, 0, side.x})); }

TracedFrame::Foot FootAt(const Transformd& ankle, const WalkingLeg& leg, const WalkingBody& body) {
  const Quatd turned = ankle.rotation * Inverse(leg.flat);
  const float yaw = HeadingBeside(body.ToBody(Rotate(turned, body.left * body.length)));
  const Vec3d ahead = body.ToBody(Rotate(turned, body.forward * body.length));
  const float pitch = HeadingOf({static_cast<float>(-ahead.y), Dot(OnFloor(ahead), Toward(yaw))});
  const Vec3d place = body.ToBody(ankle.translation);
  const FootPoint offset = leg.foot.AnkleAt(pitch);
  return {OnFloor(place) - Toward(yaw) * offset.ahead, static_cast<float>(place.y) - offset.height,
          yaw, pitch};
}

}  // namespace

BodyTracer::BodyTracer(const WalkingBody& body, const Compiler& compiler)
    : body_(body), bones_(compiler.skeleton(), BonesToTrace(body, compiler)) {}

BodyTrace BodyTracer::Trace(const Clip& clip, double start, double seconds, size_t count) const {
  const std::vector<std::vector<Transformd>> paths = bones_.Trace(clip, start, seconds, count);
  BodyTrace trace(count + 1);
  for (size_t i = 0; i <= count; ++i) {
    const auto place = [&](size_t bone) { return body_.ToBody(paths[bone][i].translation); };
    for (size_t bone = 0; bone < paths.size(); ++bone) {
      if (!(Length(place(bone)) < 1e5)) return {};
    }
    TracedFrame& frame = trace[i];
    frame.pelvis = place(kTracedPelvis);
    frame.stature = static_cast<float>(place(kTracedTop).y);
    frame.heading =
        HeadingBeside((place(kTracedHip) - place(kTracedOtherHip)) * body_.legs[0].stepping.side);
    for (size_t leg = 0; leg < body_.legs.size(); ++leg) {
      frame.feet[leg] = FootAt(paths[kTracedAnkles + leg][i], body_.legs[leg], body_);
    }
  }
  return trace;
}

}  // namespace sinew
