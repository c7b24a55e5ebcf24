# client_test.cc needs a server, so it is part of the program in tests/server.
