#include "sinew/server/server_main.h"

int main(int argc, char** argv) { return sinew::ServerMain(argc, argv); }
