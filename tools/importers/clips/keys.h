// Facts about a clip's keys.
#pragma once

#include <string>

#include "sinew/v1/animation.pb.h"

namespace sinew {

// Clip.seconds, or its default.
float ClipSeconds(const v1::Clip& clip);

// A line for a person: the length, then the name.
std::string ClipLine(const v1::Clip& clip);

// Whether there are keys, in order, with `width` numbers in each value. Only a rig file's may fail.
bool AreValidKeys(const v1::Clip::Keys& keys, int width);

// Keeps one key of keys that all have the same value.
void CollapseIfConstant(v1::Clip::Keys& keys);

bool IsCubic(const v1::Clip::Keys& keys);

}  // namespace sinew
