#include "tools/importers/hitboxes/props.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "tools/importers/hitboxes/outline_fit.h"

namespace sinew {
namespace {

// In the unit of a part's space.
constexpr double kLeastPropSize = 0.1;
constexpr double kPropClearance = 0.04;  // How far from a part a prop starts.
constexpr double kLongestHand = 0.3;

// Disjoint sets of vertices.
class VertexSets {
 public:
  explicit VertexSets(size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  uint32_t Find(uint32_t vertex) {
    while (parents_[vertex] != vertex) vertex = parents_[vertex] = parents_[parents_[vertex]];
    return vertex;
  }
  void Join(uint32_t a, uint32_t b) {
    const uint32_t first = Find(a);
    const uint32_t second = Find(b);
    parents_[std::max(first, second)] = std::min(first, second);
  }

 private:
  std::vector<uint32_t> parents_;
};

using Corners = std::array<Vec3d, 3>;

// Whether the line through (0, `probe`, 0) along the axis `way` meets the triangle: 0 if not, 1 on
// the probe's negative side and 2 on its positive side. `across` is the other axis that is not Y.
unsigned Crossing(const Corners& corners, double probe, double Vec3d::* way,
                  double Vec3d::* across) {
  std::array<double, 3> shares;
  for (size_t i = 0; i < 3; ++i) {
    const Vec3d& a = corners[(i + 1) % 3];
    const Vec3d& b = corners[(i + 2) % 3];
    shares[i] = a.*across * (b.y - probe) - b.*across * (a.y - probe);
  }
  const auto [least, most] = std::ranges::minmax(shares);
  if ((least < 0) == (most > 0)) return 0;  // It is beside the line, or edge on.
  double at = 0;
  for (size_t i = 0; i < 3; ++i) at += std::abs(shares[i]) * corners[i].*way;
  return at < 0 ? 1 : 2;
}

// `sides` has four bits for each probe.
bool OnAllSides(unsigned sides, unsigned probe) { return (sides >> 4 * probe & 0xF) == 0xF; }

class PropFinder {
 public:
  PropFinder(const BodyMesh& mesh, const BodyParts& body)
      : mesh_(mesh), body_(body), parts_(body.parts.size()) {}

  std::vector<BodyMesh::Triangle> TrianglesOfBody() && {
    FindPieces();
    for (size_t i = 0; i < mesh_.triangles.size(); ++i) Survey(i);
    for (size_t i = 0; i < mesh_.triangles.size(); ++i) SurveyNeighbours(i);
    SetAsideGear();
    if (std::ranges::none_of(pieces_, &Piece::surrounds)) return {};
    FindBounds();
    for (size_t i = 0; i < mesh_.triangles.size(); ++i) Weigh(i);

    std::vector<BodyMesh::Triangle> kept;
    for (size_t i = 0; i < mesh_.triangles.size(); ++i) {
      if (!IsProp(PieceOf(i))) kept.push_back(mesh_.triangles[i]);
    }
    return kept;
  }

 private:
  using Kind = FittedPart::Kind;

  struct Piece {
    bool rigid;
    bool strays;
    std::optional<uint32_t> only_bone;  // If just one moves it.
    OutlineBounds bounds;               // In character space.
    // For each part that it touches, four bits for each probe: the sides that it is on.
    std::map<size_t, unsigned> sides;
    bool surrounds = false;
    double area = 0;
    double area_outside = 0;
  };

  struct PartShell {
    std::optional<OutlineBounds>
        bounds;            // Of what the surrounding pieces have of it, in its space.
    bool skinned = false;  // Skin goes round its core, and is no mere stump.
    bool rigid = false;    // One of the surrounding pieces is rigid.
  };

  uint32_t BoneOf(uint32_t vertex) const { return mesh_.vertices[vertex].influences[0].bone; }
  std::optional<size_t> PartOf(uint32_t vertex) const {
    if (mesh_.vertices[vertex].influences[0].weight == 0) return std::nullopt;
    return body_.part_of_bone[BoneOf(vertex)];
  }
  std::optional<size_t> PartOf(const Piece& piece) const {
    return piece.only_bone ? body_.part_of_bone[*piece.only_bone] : std::nullopt;
  }
  Piece& PieceOf(size_t triangle) { return pieces_[piece_of_triangle_[triangle]]; }

  // Vertices in one place are one, since a mesh is cut at each seam of its texture. What is on
  // stray bones is cut off, and each bone's rigid meshes are kept apart.
  void FindPieces() {
    VertexSets sets(mesh_.vertices.size());
    const auto layer = [&](uint32_t v) {
      return mesh_.vertices[v].rigid ? 2 + BoneOf(v) : uint32_t{body_.strays[BoneOf(v)]};
    };
    absl::flat_hash_map<std::tuple<float, float, float, uint32_t>, uint32_t> first_there;
    first_there.reserve(mesh_.vertices.size());
    for (uint32_t v = 0; v < mesh_.vertices.size(); ++v) {
      const Vec3f at = mesh_.vertices[v].position.As<float>();
      sets.Join(v, first_there.try_emplace({at.x, at.y, at.z, layer(v)}, v).first->second);
    }
    for (const auto& [a, b, c] : mesh_.triangles) {
      for (const auto& [from, to] : {std::pair(a, b), std::pair(b, c), std::pair(c, a)}) {
        if (layer(from) == layer(to)) sets.Join(from, to);
      }
    }

    constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();
    std::vector<uint32_t> piece_of_set(mesh_.vertices.size(), kNone);
    for (const BodyMesh::Triangle& triangle : mesh_.triangles) {
      const uint32_t v = std::ranges::max(triangle, {}, layer);
      uint32_t& piece = piece_of_set[sets.Find(v)];
      if (piece == kNone) {
        piece = static_cast<uint32_t>(pieces_.size());
        pieces_.push_back({mesh_.vertices[v].rigid, layer(v) == 1, BoneOf(v)});
      }
      piece_of_triangle_.push_back(piece);
    }
  }

  Corners CornersIn(const FittedPart& part, const BodyMesh::Triangle& triangle) const {
    Corners corners;
    for (size_t i = 0; i < 3; ++i) {
      corners[i] = part.FromCharacter(mesh_.vertices[triangle[i]].position);
    }
    return corners;
  }

  // Looks four ways from each of three probes along the part's core.
  void Probe(size_t triangle, size_t part) {
    Piece& piece = PieceOf(triangle);
    const Corners corners = CornersIn(body_.parts[part], mesh_.triangles[triangle]);
    const auto [low, high] = std::minmax({corners[0].y, corners[1].y, corners[2].y});
    for (unsigned i = 0; i < 3; ++i) {
      const double probe = body_.parts[part].length * (0.2 + 0.3 * i);
      if (probe < low || probe > high) continue;
      const unsigned sides = Crossing(corners, probe, &Vec3d::x, &Vec3d::z) |
                             Crossing(corners, probe, &Vec3d::z, &Vec3d::x) << 2;
      if (sides == 0) continue;
      const unsigned seen = piece.sides[part] |= sides << 4 * i;
      if (OnAllSides(seen, i)) piece.surrounds = true;
    }
  }

  void Survey(size_t triangle) {
    Piece& piece = PieceOf(triangle);
    std::optional<size_t> probed;
    for (const uint32_t vertex : mesh_.triangles[triangle]) {
      piece.bounds.Add(mesh_.vertices[vertex].position);
      if (piece.only_bone != BoneOf(vertex)) piece.only_bone.reset();
      const std::optional<size_t> part = PartOf(vertex);
      if (part && part != std::exchange(probed, part)) Probe(triangle, *part);
    }
  }

  // A piece may be round the next part, whose own bone moves nothing.
  void SurveyNeighbours(size_t triangle) {
    const std::optional<size_t> part = PartOf(mesh_.triangles[triangle][0]);
    if (!part || PieceOf(triangle).surrounds) return;
    if (*part > 0) Probe(triangle, *part - 1);
    if (*part + 1 < parts_.size()) Probe(triangle, *part + 1);
  }

  double SizeOf(const Piece& piece) const {
    return Length(piece.bounds.high - piece.bounds.low) / body_.parts[0].unit;
  }

  // A hilt can go round the core of a hand.
  bool IsHeld(const Piece& piece) const {
    const std::optional<size_t> part = PartOf(piece);
    return part && body_.parts[*part].kind == Kind::kHand && SizeOf(piece) > kLongestHand;
  }

  // What hangs on a skinned part, as a hat does, is gear that the game may take off.
  bool IsGear(const Piece& piece) const {
    const std::optional<size_t> part = PartOf(piece);
    return piece.rigid && (!part || parts_[*part].skinned);
  }

  void SetAsideGear() {
    for (Piece& piece : pieces_) {
      if (IsHeld(piece)) piece.surrounds = false;
      if (piece.rigid || !piece.surrounds) continue;
      for (const auto& [part, sides] : piece.sides) {
        if (OnAllSides(sides, 1) || OnAllSides(sides, 2)) parts_[part].skinned = true;
      }
    }
    for (Piece& piece : pieces_) {
      if (IsGear(piece)) piece.surrounds = false;
    }
  }

  void FindBounds() {
    for (size_t i = 0; i < mesh_.triangles.size(); ++i) {
      const Piece& piece = PieceOf(i);
      for (const uint32_t vertex : mesh_.triangles[i]) {
        const std::optional<size_t> part = PartOf(vertex);
        if (!part || !piece.surrounds) continue;
        if (piece.rigid) parts_[*part].rigid = true;
        std::optional<OutlineBounds>& bounds = parts_[*part].bounds;
        if (!bounds) bounds = OutlineBounds{{}, {0, body_.parts[*part].length, 0}};
        bounds->Add(body_.parts[*part].FromCharacter(mesh_.vertices[vertex].position));
      }
    }
  }

  // Adds a third of the triangle to its piece for each corner.
  void Weigh(size_t index) {
    Piece& piece = PieceOf(index);
    if (piece.surrounds) return;
    const auto at = [&](size_t i) { return mesh_.vertices[mesh_.triangles[index][i]].position; };
    const double area = Length(Cross(at(1) - at(0), at(2) - at(0))) / 6;
    for (const uint32_t vertex : mesh_.triangles[index]) {
      piece.area += area;
      if (IsOutside(vertex, piece)) piece.area_outside += area;
    }
  }

  bool IsOutside(uint32_t vertex, const Piece& piece) const {
    const std::optional<size_t> index = PartOf(vertex);
    if (!index) return true;
    const FittedPart& part = body_.parts[*index];
    // A face, its hair and a shoe are often open shells, and far larger than what is within them.
    const bool is_shell = part.kind == Kind::kHead || part.kind == Kind::kFoot;
    if (is_shell && !piece.strays && !piece.rigid) return false;
    const std::optional<OutlineBounds>& bounds = parts_[*index].bounds;
    if (!bounds) return piece.strays || IsHeld(piece);
    return bounds->DistanceTo(part.FromCharacter(mesh_.vertices[vertex].position)) > kPropClearance;
  }

  bool IsProp(const Piece& piece) const {
    if (piece.rigid && (IsGear(piece) || !parts_[*PartOf(piece)].rigid)) return true;
    return SizeOf(piece) > kLeastPropSize && piece.area_outside > piece.area / 3;
  }

  const BodyMesh& mesh_;
  const BodyParts& body_;
  std::vector<Piece> pieces_;
  std::vector<uint32_t> piece_of_triangle_;
  std::vector<PartShell> parts_;
};

}  // namespace

std::vector<BodyMesh::Triangle> TrianglesOfBody(const BodyMesh& mesh, const BodyParts& body) {
  return PropFinder(mesh, body).TrianglesOfBody();
}

}  // namespace sinew
