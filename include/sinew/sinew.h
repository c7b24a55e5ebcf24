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

#ifdef __cplusplus
}
#endif

#endif
