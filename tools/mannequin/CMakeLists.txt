# The built-in humanoid. It needs only the messages.

sinew_library(sinew_mannequin FOLDERS . PUBLIC sinew_proto)
