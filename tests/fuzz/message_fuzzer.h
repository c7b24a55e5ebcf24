// Fuzzing with protobuf messages of one type. A program defines TheTarget, and message_fuzzer.cc
// has what libFuzzer calls.
#pragma once

#include <google/protobuf/message.h>

#include <memory>
#include <vector>

#include "tests/fuzz/mutator.h"

namespace sinew::fuzz {

struct Target {
  using Message = google::protobuf::Message;

  const Message& prototype;
  std::vector<std::unique_ptr<Message>> (*make_seeds)();
  // The part of an input that the next change goes to.
  Message& (*choose_part)(Message& input, Mutator& mutator);
  void (*check)(const Message& input);
};

Target TheTarget();

template <auto kMake>
std::vector<std::unique_ptr<Target::Message>> BoxedSeeds() {
  std::vector<std::unique_ptr<Target::Message>> boxed;
  for (auto& seed : kMake()) {
    boxed.push_back(std::make_unique<std::remove_reference_t<decltype(seed)>>(std::move(seed)));
  }
  return boxed;
}

}  // namespace sinew::fuzz
