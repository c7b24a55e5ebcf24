// The stock server, with a processor and a solver of our own.
#include <iostream>

#include "examples/custom/handrail.h"
#include "examples/weights/stamina.h"
#include "sinew/server.h"

int main(int argc, char** argv) {
  sinew::Registry types = sinew::BuiltInTypes();
  absl::Status status = sinew::RegisterProcessor<sinew::examples::Stamina>(types, "stamina");
  status.Update(sinew::RegisterSolver<sinew::examples::Handrail>(types, "handrail"));
  if (!status.ok()) {
    std::cerr << status << "\n";
    return 1;
  }
  return sinew::ServerMain(argc, argv, types);
}
