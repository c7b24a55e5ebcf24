/* play TICKS FRAMES   plays the ticks as a predicting game would, and writes their frames
 * play CROWD          prints the microseconds of the crowd's quickest tick
 *
 * main.cc describes the files, and play.mjs does the same in WebAssembly.
 */
#include <sinew/sinew.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xmmintrin.h>

enum { kTimedTicks = 200 };

static void Expect(int holds, const char* otherwise) {
  if (holds) return;
  fprintf(stderr, "play: %s\n", otherwise);
  exit(EXIT_FAILURE);
}

static void Check(sinew_status status) { Expect(status == SINEW_OK, sinew_last_error()); }

/* Its data is NULL at the end of the file. It is never freed. */
static sinew_bytes ReadMessage(FILE* file) {
  uint32_t size = 0;
  if (fread(&size, sizeof(size), 1, file) != 1) return (sinew_bytes){NULL, 0};
  uint8_t* data = malloc(size + 1);
  Expect(data != NULL && fread(data, 1, size, file) == size, "the file is cut off");
  return (sinew_bytes){data, size};
}

static void Play(FILE* ticks, FILE* frames) {
  /* As a game's own threads may have it. */
  const unsigned game_mode = _MM_MASK_MASK | _MM_ROUND_TOWARD_ZERO | _MM_FLUSH_ZERO_ON;
  _mm_setcsr(game_mode);

  const sinew_setting threads = {"threads", 2};
  const sinew_bytes description = ReadMessage(ticks);
  sinew_scene* scene = NULL;
  sinew_checkpoint* confirmed = NULL;
  Check(sinew_scene_create(description.data, description.size, &threads, 1, &scene));
  Check(sinew_checkpoint_create(&confirmed));
  sinew_bytes answer;
  Expect(sinew_scene_step(scene, "\xFF", 1, &answer) == SINEW_INVALID_ARGUMENT &&
             strstr(sinew_last_error(), "malformed: tick") != NULL,
         "a broken tick was not refused");

  int count = 0;
  for (sinew_bytes tick; (tick = ReadMessage(ticks)).data != NULL;) {
    Check(sinew_scene_save(scene, confirmed));
    Check(sinew_scene_step(scene, NULL, 0, &answer));
    Check(sinew_scene_roll_back(scene, confirmed));
    Check(sinew_scene_step(scene, tick.data, tick.size, &answer));
    const uint32_t size = (uint32_t)answer.size;
    fwrite(&size, sizeof(size), 1, frames);
    fwrite(answer.data, 1, size, frames);
    if (++count % 10 != 0) continue;

    sinew_scene* const old = scene;
    Check(sinew_scene_snapshot(old, &answer));
    Check(sinew_scene_restore(answer.data, answer.size, &threads, 1, &scene));
    sinew_scene_destroy(old);
  }
  sinew_checkpoint_destroy(confirmed);
  sinew_scene_destroy(scene);
  Expect((_mm_getcsr() & ~(unsigned)_MM_EXCEPT_MASK) == game_mode, "the float mode has changed");
  Expect(fclose(frames) == 0, "could not write the frames");
}

static double Microseconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void Time(FILE* crowd) {
  const sinew_bytes snapshot = ReadMessage(crowd);
  const sinew_bytes tick = ReadMessage(crowd);
  sinew_scene* scene = NULL;
  Check(sinew_scene_restore(snapshot.data, snapshot.size, NULL, 0, &scene));
  double quickest = 1e9;
  for (int i = 0; i < kTimedTicks; ++i) {
    sinew_bytes frame;
    const double start = Microseconds();
    Check(sinew_scene_step(scene, tick.data, tick.size, &frame));
    const double taken = Microseconds() - start;
    if (taken < quickest) quickest = taken;
  }
  sinew_scene_destroy(scene);
  printf("%.0f\n", quickest);
}

static FILE* Open(const char* path, const char* mode) {
  FILE* file = fopen(path, mode);
  Expect(file != NULL, path);
  return file;
}

int main(int argc, char** argv) {
  Expect(argc == 2 || argc == 3, "give TICKS FRAMES, or CROWD");
  if (argc == 3) {
    Play(Open(argv[1], "rb"), Open(argv[2], "wb"));
  } else {
    Time(Open(argv[1], "rb"));
  }
  return EXIT_SUCCESS;
}
