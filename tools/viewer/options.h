#pragma once

#include <string>
#include <vector>

#include "sinew/client/client_options.h"

namespace sinew::viewer {

// What the user named on the command line. The page can reach nothing else.
struct Options {
  std::vector<std::string> files;  // Scenarios, rigs and models.
  std::string model;               // A glTF for those of their rigs that come from none.
  double scale = 1;                // Of the models among them.
  std::string save_to;             // Empty: the browser downloads a saved rig.
  std::string server;              // Empty: no live scenes.
  ClientOptions client;            // For that server. None of it goes to the page.
  std::string scene;               // The one to watch first.
  int port = 0;                    // 0 picks one.
};

}  // namespace sinew::viewer
