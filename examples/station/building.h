// The station: a hall, a gallery over its far side, flights of stairs, and queues for tickets.
// Lengths are in metres, and +Y is up.
#pragma once

#include <array>
#include <vector>

#include "sinew/engine/geometry.h"
#include "sinew/v1/ground.pb.h"

namespace sinew::station {

inline constexpr double kWidth = 84;  // Along X, from 0.
inline constexpr double kDepth = 54;  // Along Z, from 0.

// Each flight rises along +Z, to the edge of the gallery.
inline constexpr std::array kFlights = {12.0, 32.0, 52.0, 72.0};  // The X of their middles.
inline constexpr double kFlightWidth = 7;
inline constexpr int kSteps = 20;
inline constexpr double kRise = 0.17;
inline constexpr double kTread = 0.3;
inline constexpr double kGalleryEdge = 36;
inline constexpr double kGalleryHeight = kSteps * kRise;
inline constexpr double kStairsFoot = kGalleryEdge - kSteps * kTread;

// Each queue faces -Z, toward a counter, and is railed off.
inline constexpr std::array kQueues = {36.0, 40.0, 44.0, 48.0};
inline constexpr double kQueueHead = 2;
inline constexpr double kQueueTail = 12;

// A rectangle of open floor.
struct Area {
  Vec3d from;
  Vec3d to;
};

inline constexpr std::array<Area, 5> kAreas = {{
    {{1, 0, 1}, {32, 0, 13}},
    {{53, 0, 1}, {83, 0, 13}},
    {{1, 0, 15}, {83, 0, 27}},
    {{1, 0, 38}, {83, 0, 53}},
    {{1, kGalleryHeight, 39}, {83, kGalleryHeight, 53}},
}};

// All of it, for the navigation mesh and for feet alike.
v1::Ground::Mesh Building();

}  // namespace sinew::station
