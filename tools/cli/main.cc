#include "sinew/cli/command_line.h"

int main(int argc, char** argv) { return sinew::RunCommandLine(argc, argv); }
