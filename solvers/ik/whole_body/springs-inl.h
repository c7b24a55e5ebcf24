// The springs on a rigid body, on lanes. Passing them from the leaves of a tree to its root, and
// the motion back, solves all of its joints together in time that is linear in their number.
#if defined(SINEW_IK_WHOLE_BODY_SPRINGS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SINEW_IK_WHOLE_BODY_SPRINGS_INL_H_
#undef SINEW_IK_WHOLE_BODY_SPRINGS_INL_H_
#else
#define SINEW_IK_WHOLE_BODY_SPRINGS_INL_H_
#endif

#include "solvers/math/vec3-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {

// By columns.
struct Matrix {
  Vec3 x, y, z;
};

struct Symmetric {
  Vec3 diagonal;
  Vec3 across;  // yz, zx and xy.
};

SINEW_INLINE Symmetric Isotropic(const Float& k) { return {{k, k, k}, NoVector()}; }

// A stiffness along `axis`, which is `k` if that has length 1, and none across it.
SINEW_INLINE Symmetric Along(const Vec3& axis, const Float& k) {
  const Vec3 scaled = axis * k;
  return {scaled * axis, {scaled.y * axis.z, scaled.z * axis.x, scaled.x * axis.y}};
}

SINEW_INLINE Symmetric operator+(const Symmetric& a, const Symmetric& b) {
  return {a.diagonal + b.diagonal, a.across + b.across};
}
SINEW_INLINE Symmetric operator-(const Symmetric& a, const Symmetric& b) {
  return {a.diagonal - b.diagonal, a.across - b.across};
}
SINEW_INLINE Matrix operator+(const Matrix& a, const Matrix& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

SINEW_INLINE Matrix Columns(const Symmetric& s) {
  return {{s.diagonal.x, s.across.z, s.across.y},
          {s.across.z, s.diagonal.y, s.across.x},
          {s.across.y, s.across.x, s.diagonal.z}};
}

SINEW_INLINE Matrix Transposed(const Matrix& m) {
  return {{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

SINEW_INLINE Vec3 operator*(const Matrix& m, const Vec3& v) {
  return m.x * v.x + m.y * v.y + m.z * v.z;
}

// Each is the transpose of `m`, times the other.
SINEW_INLINE Vec3 Dots(const Matrix& m, const Vec3& v) {
  return {Dot(m.x, v), Dot(m.y, v), Dot(m.z, v)};
}
SINEW_INLINE Symmetric SymmetricDots(const Matrix& m, const Matrix& n) {
  return {{Dot(m.x, n.x), Dot(m.y, n.y), Dot(m.z, n.z)},
          {Dot(m.y, n.z), Dot(m.z, n.x), Dot(m.x, n.y)}};
}

SINEW_INLINE Matrix Cross(const Vec3& v, const Matrix& m) {
  return {Cross(v, m.x), Cross(v, m.y), Cross(v, m.z)};
}

// A positive definite matrix as L D L'. Cofactors would lose a soft spring beside a stiff one.
struct Factors {
  Vec3 lower;    // zy, zx and yx.
  Vec3 inverse;  // Of D.
};

// `least` is a stiffness that `s` has in every direction, and that rounding must not take away.
SINEW_INLINE Factors Factor(const Symmetric& s, const Float& least) {
  const Float x = 1.0F / Max(s.diagonal.x, least);
  const Float yx = s.across.z * x;
  const Float zx = s.across.y * x;
  const Float y = 1.0F / Max(s.diagonal.y - yx * s.across.z, least);
  const Float coupling = s.across.x - zx * s.across.z;
  const Float zy = coupling * y;
  return {{zy, zx, yx}, {x, y, 1.0F / Max(s.diagonal.z - zx * s.across.y - zy * coupling, least)}};
}

SINEW_INLINE Vec3 Solve(const Factors& f, const Vec3& v) {
  const Float second = v.y - f.lower.z * v.x;
  const Float z = (v.z - f.lower.y * v.x - f.lower.x * second) * f.inverse.z;
  const Float y = second * f.inverse.y - f.lower.x * z;
  return {v.x * f.inverse.x - f.lower.z * y - f.lower.y * z, y, z};
}

SINEW_OUTLINE void Solve(const Factors& f, const Matrix& m, Matrix& out) {
  out = {Solve(f, m.x), Solve(f, m.y), Solve(f, m.z)};
}

// A small motion of a body: the rotation's axis times its angle, and how far one point of it goes.
struct Motion {
  Vec3 turn;
  Vec3 move;
};

SINEW_INLINE Vec3 MoveAt(const Motion& motion, const Vec3& lever) {
  return motion.move + Cross(motion.turn, lever);
}

// What pulls on a body at one point, and how that falls off as it gives way. After a Motion:
//   torque - turning * turn - coupling * move,  and  force - coupling' * turn - moving * move.
struct Springs {
  Vec3 torque;
  Vec3 force;
  Symmetric turning;
  Matrix coupling;
  Symmetric moving;
};

SINEW_INLINE Matrix NoMatrix() { return {NoVector(), NoVector(), NoVector()}; }

// Adds `springs`, which act at `lever` from the point of `body`.
SINEW_OUTLINE void Attach(const Springs& springs, const Vec3& lever, Springs& body) {
  const Matrix coupling = springs.coupling + Cross(lever, Columns(springs.moving));
  const Matrix m = Cross(lever, Transposed(springs.coupling));
  const Matrix n = Cross(lever, Transposed(coupling));
  body.turning = body.turning + springs.turning +
                 Symmetric{{m.x.x + n.x.x, m.y.y + n.y.y, m.z.z + n.z.z},
                           {m.z.y + n.y.z, m.x.z + n.z.x, m.y.x + n.x.y}};
  body.coupling = body.coupling + coupling;
  body.moving = body.moving + springs.moving;
  body.torque = body.torque + springs.torque + Cross(lever, springs.force);
  body.force = body.force + springs.force;
}

// The spring of a ball joint, between two bodies.
struct JointSpring {
  Vec3 torque;
  Symmetric stiffness;
};

// How a body on a ball joint turns, given the motion of the body before it at the joint.
struct Response {
  Vec3 alone;
  Matrix with_turn;
  Matrix against_move;
};

SINEW_INLINE Vec3 TurnAfter(const Response& response, const Motion& before) {
  return response.alone + response.with_turn * before.turn - response.against_move * before.move;
}

// Lets a body turn about its point until `joint` balances it. `springs` become what is then felt
// on the other side of the joint. `least` is as for Factor.
SINEW_OUTLINE void PassThrough(const JointSpring& joint, const Float& least, Springs& springs,
                               Response& response) {
  const Factors both = Factor(springs.turning + joint.stiffness, least);
  const Vec3 torque = springs.torque + joint.torque;
  response.alone = Solve(both, torque);
  Solve(both, Columns(joint.stiffness), response.with_turn);
  Solve(both, springs.coupling, response.against_move);

  const Matrix& passed = response.with_turn;
  const Matrix& coupling = springs.coupling;
  springs.torque = Dots(passed, torque) - joint.torque;
  springs.force = springs.force - Dots(coupling, response.alone);
  springs.turning = SymmetricDots(passed, Columns(springs.turning));
  springs.moving = springs.moving - SymmetricDots(coupling, response.against_move);
  springs.coupling = {Dots(passed, coupling.x), Dots(passed, coupling.y), Dots(passed, coupling.z)};
}

}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
