# Everything that reads files: models, rigs and scenarios.

sinew_library(sinew_mannequin SOURCES mannequin.cc mannequin_clips.cc puppet.cc PUBLIC sinew_proto)

sinew_library(sinew_importers
  SOURCES
    bone_names.cc bvh.cc bvh_parser.cc clip_choice.cc clip_files.cc document.cc encoding.cc
    figure.cc file.cc gltf.cc gltf_buffers.cc gltf_fields.cc gltf_motion.cc humanoid.cc imports.cc
    in_place.cc json.cc keys.cc level.cc limbs.cc matrix.cc merge.cc message_reader.cc
    message_writer.cc model.cc refusal.cc rehang.cc roles.cc sampling.cc suggest.cc units.cc
    urdf.cc urdf_joint.cc vrm.cc xml.cc
  PUBLIC sinew_engine sinew_recording
  PRIVATE
    sinew_mannequin absl::cord console_bridge::console_bridge Eigen3::Eigen EXPAT::EXPAT
    meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json TinyGLTF::TinyGLTF
    urdfdom::urdfdom_model $<TARGET_NAME_IF_EXISTS:absl::log_globals>)
# A model must give the same rig, bit for bit, on every CPU.
target_compile_definitions(sinew_importers PRIVATE EIGEN_DONT_VECTORIZE)
