/* libsinew: the server's engine, with the server's own bits, for anything that can call C.
 *
 * Messages go in and out as binary protobuf, of the package sinew.v1. No function keeps a pointer
 * that it is given. One thread at a time may use a scene or a checkpoint; different ones may be
 * used at once.
 */
#ifndef SINEW_SINEW_H
#define SINEW_SINEW_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(SINEW_BUILDING_LIBRARY)
#define SINEW_API __declspec(dllexport)
#elif defined(__GNUC__)
#define SINEW_API __attribute__((visibility("default")))
#else
#define SINEW_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The code that a server would give. After any but SINEW_OK, see sinew_last_error. */
typedef int32_t sinew_status;
enum {
  SINEW_OK = 0,
  SINEW_INVALID_ARGUMENT = 3,
  SINEW_RESOURCE_EXHAUSTED = 8,
  SINEW_FAILED_PRECONDITION = 9,
  SINEW_INTERNAL = 13
};

typedef struct sinew_scene sinew_scene;
typedef struct sinew_checkpoint sinew_checkpoint;

/* An answer. It is its scene's, and lasts until that scene's next call of the same function. */
typedef struct sinew_bytes {
  const uint8_t* data;
  size_t size;
} sinew_bytes;

/* "threads", which is 1 by default and counts the caller's, or a limit such as "bones". */
typedef struct sinew_setting {
  const char* name;
  uint64_t value;
} sinew_setting;

/* Such as "0.1.0". Equal versions give equal bits. */
SINEW_API const char* sinew_version(void);

/* Why this thread's last failed call failed, in UTF-8: lines of `code: place: cause; mend`. It
 * lasts until the next failure on this thread. */
SINEW_API const char* sinew_last_error(void);

/* From a Scene message. `settings` may be NULL if there are none. After a failure, *scene is NULL.
 */
SINEW_API sinew_status sinew_scene_create(const void* description, size_t size,
                                          const sinew_setting* settings, size_t setting_count,
                                          sinew_scene** scene);
/* The same, from a snapshot of any scene, embedded or on a server. */
SINEW_API sinew_status sinew_scene_restore(const void* snapshot, size_t size,
                                           const sinew_setting* settings, size_t setting_count,
                                           sinew_scene** scene);
/* NULL is ignored. */
SINEW_API void sinew_scene_destroy(sinew_scene* scene);

/* Applies a Tick, and gives its Frame. Bad contents are problems in the frame. Bytes that are no
 * Tick, a number out of turn, or a field that is for a stream or a scenario fail the call, and
 * nothing is applied. */
SINEW_API sinew_status sinew_scene_step(sinew_scene* scene, const void* tick, size_t size,
                                        sinew_bytes* frame);
/* Answers an InspectSceneRequest with a Frame. It changes nothing. */
SINEW_API sinew_status sinew_scene_inspect(sinew_scene* scene, const void* request, size_t size,
                                           sinew_bytes* frame);
/* Answers a RaycastRequest with a RaycastResponse. It changes nothing. */
SINEW_API sinew_status sinew_scene_raycast(sinew_scene* scene, const void* request, size_t size,
                                           sinew_bytes* response);
/* The whole scene, for any process, CPU or later version. */
SINEW_API sinew_status sinew_scene_snapshot(sinew_scene* scene, sinew_bytes* snapshot);

/* An empty checkpoint. It may outlive any scene. */
SINEW_API sinew_status sinew_checkpoint_create(sinew_checkpoint** checkpoint);
/* NULL is ignored. */
SINEW_API void sinew_checkpoint_destroy(sinew_checkpoint* checkpoint);
/* Copies the scene as it is, far more cheaply than a snapshot. Saving again reuses the memory. */
SINEW_API sinew_status sinew_scene_save(sinew_scene* scene, sinew_checkpoint* checkpoint);
/* Makes the scene what it was then, tick number included, as often as asked. It fails, and changes
 * nothing, unless it was this scene that last saved into `checkpoint`. */
SINEW_API sinew_status sinew_scene_roll_back(sinew_scene* scene,
                                             const sinew_checkpoint* checkpoint);

/* Replication: docs/replication.md. A source follows one scene on the game's server, an encoder
 * makes one viewer's packets, and a decoder reads them on that player's machine. They may be
 * destroyed in any order, and NULL is ignored. One thread at a time may use a source with its
 * encoders, or a decoder. An answer lasts until its object's next call of the same function. */
typedef struct sinew_source sinew_source;
typedef struct sinew_encoder sinew_encoder;
typedef struct sinew_decoder sinew_decoder;

/* One character, as it is to be drawn. Rotations are x, y, z, w. */
typedef struct sinew_pose {
  uint64_t id;
  /* The view's, unless this character is sent less often than packets are. */
  uint64_t tick;
  double fraction;
  /* In world space. */
  double root_position[3];
  float root_rotation[4];
  float root_scale[3];
  uint32_t skeleton; /* An index into ReplicationSetup.skeletons. */
  uint32_t bone_count;
  uint32_t jumped; /* 1 if it appeared, or was teleported, since the last sinew_decoder_sample. */
  const char* rig;
  /* 4, 3 and 3 numbers for every bone, in its parent's space. */
  const float* rotations;
  const float* translations;
  const float* scales;
} sinew_pose;

/* It lasts until the decoder is next sampled, by either function. */
typedef struct sinew_view {
  /* What is on screen, for Ray.tick and Ray.fraction. The tick is 0 before the first packet. */
  uint64_t tick;
  double fraction;
  const sinew_pose* poses; /* By rising id. */
  size_t pose_count;
} sinew_view;

/* From the Scene message that the scene was created from. A tolerance of 0 is the default, 1 cm. */
SINEW_API sinew_status sinew_source_create(const void* scene, size_t size, double tolerance_metres,
                                           sinew_source** source);
SINEW_API void sinew_source_destroy(sinew_source* source);
/* Takes every Tick, in order, with the Frame that answered it. Output.bones must be MOVING or ALL.
 */
SINEW_API sinew_status sinew_source_add(sinew_source* source, const void* tick, size_t tick_size,
                                        const void* frame, size_t frame_size);

SINEW_API sinew_status sinew_encoder_create(sinew_source* source, sinew_encoder** encoder);
SINEW_API void sinew_encoder_destroy(sinew_encoder* encoder);
/* A ReplicationSetup for the decoder. Send it reliably, first, and after a tick that has `rigs`. */
SINEW_API sinew_status sinew_encoder_setup(sinew_encoder* encoder, sinew_bytes* setup);
/* Where the viewer is. Beyond `detail_distance` the tolerance grows in proportion to the distance;
 * with 0 it never does. */
SINEW_API sinew_status sinew_encoder_place(sinew_encoder* encoder, double x, double y, double z,
                                           double detail_distance);
/* Which sessions the viewer may see. Each call of either replaces the last. Default: all. */
SINEW_API sinew_status sinew_encoder_show_only(sinew_encoder* encoder, const uint64_t* sessions,
                                               size_t count);
SINEW_API sinew_status sinew_encoder_show_all_but(sinew_encoder* encoder, const uint64_t* sessions,
                                                  size_t count);
/* A packet of the source's last frame, within `max_bytes`, which is at least 64. More calls for the
 * same frame give the characters that did not fit, and then no bytes. */
SINEW_API sinew_status sinew_encoder_encode(sinew_encoder* encoder, size_t max_bytes,
                                            sinew_bytes* packet);
/* A bad one fails the call, and changes nothing. */
SINEW_API sinew_status sinew_encoder_acknowledge(sinew_encoder* encoder,
                                                 const void* acknowledgement, size_t size);

/* It draws `delay_seconds` behind the arriving packets. 0 is the default, 2.5 packets' time. */
SINEW_API sinew_status sinew_decoder_create(const void* setup, size_t size, double delay_seconds,
                                            sinew_decoder** decoder);
SINEW_API void sinew_decoder_destroy(sinew_decoder* decoder);
/* Takes another setup of the same encoder's. */
SINEW_API sinew_status sinew_decoder_update(sinew_decoder* decoder, const void* setup, size_t size);
/* `now_seconds` is from any steady clock. A packet that is doubled or too late is ignored. A bad
 * one fails the call, and changes nothing. */
SINEW_API sinew_status sinew_decoder_receive(sinew_decoder* decoder, const void* packet,
                                             size_t size, double now_seconds);
/* Under 24 bytes, for the encoder. Any may be lost. */
SINEW_API sinew_status sinew_decoder_acknowledgement(sinew_decoder* decoder,
                                                     sinew_bytes* acknowledgement);
/* What to draw now. */
SINEW_API sinew_status sinew_decoder_sample(sinew_decoder* decoder, double now_seconds,
                                            sinew_view* view);
/* A moment within the last second of packets, or else the nearest. It moves no clock. */
SINEW_API sinew_status sinew_decoder_sample_at(sinew_decoder* decoder, uint64_t tick,
                                               double fraction, sinew_view* view);

#ifdef __cplusplus
}
#endif

#endif
