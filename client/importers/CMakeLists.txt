# Everything that reads files: models, rigs and scenarios.

find_package(nlohmann_json 3 CONFIG REQUIRED)
find_package(TinyGLTF CONFIG REQUIRED)

sinew_library(sinew_mannequin SOURCES mannequin.cc PUBLIC sinew_proto)

sinew_library(sinew_importers
  SOURCES
    document.cc file.cc gltf.cc imports.cc json.cc matrix.cc merge.cc message_reader.cc
    message_writer.cc model.cc refusal.cc suggest.cc
  PUBLIC sinew_engine
  PRIVATE
    sinew_mannequin absl::cord Eigen3::Eigen nlohmann_json::nlohmann_json TinyGLTF::TinyGLTF)
# A model must give the same rig, bit for bit, on every CPU.
target_compile_definitions(sinew_importers PRIVATE EIGEN_DONT_VECTORIZE)
