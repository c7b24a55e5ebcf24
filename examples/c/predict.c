/* predict SCENE.pb TICK.pb...
 *
 * Plays ticks as a predicting client does: it guesses each, rolls back when the real one arrives,
 * and steps that. It prints the last frame's checksum, which is the server's.
 */
#include <inttypes.h>
#include <sinew/sinew.h>
#include <stdio.h>
#include <stdlib.h>

static void Check(sinew_status status) {
  if (status == SINEW_OK) return;
  fprintf(stderr, "error: %s\n", sinew_last_error());
  exit(EXIT_FAILURE);
}

/* The caller frees it. */
static void* ReadFile(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  const long length = file != NULL && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  void* bytes = length >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length + 1) : NULL;
  *size = (size_t)length;
  if (bytes == NULL || fread(bytes, 1, *size, file) != *size) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  fclose(file);
  return bytes;
}

static uint64_t ReadVarint(const uint8_t** at) {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    value |= (uint64_t)(**at & 0x7F) << shift;
    if (*(*at)++ < 0x80) return value;
  }
}

/* Frame.checksum. A game would parse the frame with its own protobuf library. */
static uint64_t ChecksumOf(sinew_bytes frame) {
  enum { kChecksumField = 5, kVarint = 0, kFixed64 = 1, kDelimited = 2 };
  uint64_t checksum = 0;
  for (const uint8_t* at = frame.data; at < frame.data + frame.size;) {
    const uint64_t tag = ReadVarint(&at);
    if (tag >> 3 == kChecksumField) {
      for (int i = 0; i < 8; ++i) checksum |= (uint64_t)at[i] << (8 * i);
    }
    const uint64_t type = tag & 7;
    const uint64_t value = type == kVarint || type == kDelimited ? ReadVarint(&at) : 0;
    if (type != kVarint) at += type == kDelimited ? value : type == kFixed64 ? 8 : 4;
  }
  return checksum;
}

int main(int argc, char** argv) {
  if (argc < 3) {
    fputs("usage: predict SCENE.pb TICK.pb...\n", stderr);
    return EXIT_FAILURE;
  }
  size_t size = 0;
  void* description = ReadFile(argv[1], &size);
  sinew_scene* scene = NULL;
  Check(sinew_scene_create(description, size, NULL, 0, &scene));
  free(description);
  sinew_checkpoint* confirmed = NULL;
  Check(sinew_checkpoint_create(&confirmed));

  sinew_bytes frame = {NULL, 0};
  for (int i = 2; i < argc; ++i) {
    Check(sinew_scene_save(scene, confirmed));
    Check(sinew_scene_step(scene, NULL, 0, &frame)); /* The guess: an empty tick, so no news. */

    void* tick = ReadFile(argv[i], &size);
    Check(sinew_scene_roll_back(scene, confirmed));
    Check(sinew_scene_step(scene, tick, size, &frame));
    free(tick);
  }
  printf("%" PRIu64 "\n", ChecksumOf(frame));

  sinew_checkpoint_destroy(confirmed);
  sinew_scene_destroy(scene);
  return EXIT_SUCCESS;
}
