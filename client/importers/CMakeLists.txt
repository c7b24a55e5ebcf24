sinew_library(sinew_mannequin SOURCES mannequin.cc PUBLIC sinew_proto)
