/* Replays a .keel log, and prints its digest and pose count. It is C99 and needs no C++ runtime,
 * so it shows that the archive stands alone, and checks the bits of any target that has stdio.
 * Exit status: 0 done, 1 a recorded digest differs, 2 bad input. */
#include <keel/log.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct log_file {
  FILE* stream;
  unsigned char* bytes;
  size_t capacity;
  unsigned long long offset;
} log_file;

static keel_status read_header(log_file* file, keel_log_header* header, keel_config* config) {
  size_t used = 0;
  const size_t size = fread(file->bytes, 1, KEEL_LOG_MAX_HEADER_BYTES, file->stream);
  keel_status status = keel_config_init(config);
  if (status == KEEL_OK) {
    status =
        keel_log_read_header(file->bytes, size, KEEL_LOG_RECORDED_DEFAULTS, header, config, &used);
  }
  file->offset = used;
  if (status == KEEL_OK && fseek(file->stream, (long)used, SEEK_SET) != 0) {
    return KEEL_LOG_TRUNCATED;
  }
  return status;
}

/* The buffer holds `size` bytes that were refused as corrupt. */
static keel_status judge_damage(log_file* file, size_t size) {
  keel_log_damage damage = {0};
  keel_status status = KEEL_LOG_CORRUPT;
  while (size > 0 && damage.certain == 0) {
    status = keel_log_judge_damage(&damage, file->bytes, size);
    size = fread(file->bytes, 1, file->capacity, file->stream);
  }
  return status;
}

static keel_status read_record(log_file* file, keel_record* record) {
  size_t record_bytes = 0;
  size_t size = fread(file->bytes, 1, KEEL_LOG_FRAME_BYTES, file->stream);
  keel_status status = keel_log_measure_record(file->bytes, size, &record_bytes);
  if (status != KEEL_OK) {
    return status == KEEL_LOG_CORRUPT ? judge_damage(file, size) : status;
  }
  if (record_bytes > file->capacity) {
    unsigned char* const grown = realloc(file->bytes, record_bytes);
    if (grown == NULL) {
      return KEEL_ERROR_BUFFER_SHORT;
    }
    file->bytes = grown;
    file->capacity = record_bytes;
  }
  size += fread(file->bytes + size, 1, record_bytes - size, file->stream);
  status = keel_log_read_record(file->bytes, size, record, &record_bytes);
  if (status == KEEL_OK) {
    file->offset += record_bytes;
  }
  return status == KEEL_LOG_CORRUPT ? judge_damage(file, size) : status;
}

static void step_until_idle(keel_replay* replay, keel_estimator* estimator) {
  keel_step_result result;
  while (keel_replay_step(replay, estimator, &result) == KEEL_OK) {
  }
}

/* A rejected push is part of the record: the robot's was rejected too. */
static keel_status replay_records(log_file* file, int checkpoints_hold, keel_replay* replay,
                                  keel_estimator* estimator) {
  for (;;) {
    keel_record record;
    const keel_status status = read_record(file, &record);
    if (status != KEEL_OK || record.kind == KEEL_RECORD_END) {
      return status;
    }
    if (keel_replay_record(replay, estimator, &record) == KEEL_LOG_DIVERGED && checkpoints_hold) {
      return KEEL_LOG_DIVERGED;
    }
    step_until_idle(replay, estimator);
  }
}

/* `memory` is the caller's to free, whatever the status. */
static keel_status start_estimator(const keel_config* config, unsigned char** memory,
                                   keel_estimator** estimator) {
  size_t bytes = 0;
  const keel_status status = keel_arena_bytes(config, &bytes);
  if (status != KEEL_OK) {
    return status;
  }
  *memory = malloc(bytes + KEEL_ARENA_ALIGNMENT);
  if (*memory == NULL) {
    return KEEL_ERROR_ARENA_SHORT;
  }
  const size_t padding = KEEL_ARENA_ALIGNMENT - (uintptr_t)*memory % KEEL_ARENA_ALIGNMENT;
  return keel_init(config, *memory + padding, bytes, estimator);
}

static keel_status replay_file(const char* name, log_file* file, unsigned char** memory) {
  keel_log_header header;
  keel_config config;
  keel_estimator* estimator = NULL;
  keel_status status = read_header(file, &header, &config);
  if (status == KEEL_OK) {
    status = start_estimator(&config, memory, &estimator);
  }
  if (status != KEEL_OK) {
    return status;
  }
  keel_replay replay = {0};
  status = replay_records(file, strcmp(header.version, keel_version()) == 0, &replay, estimator);
  if (status == KEEL_LOG_TRUNCATED) {
    fprintf(stderr, "%s is cut short at byte %llu, and was read up to there\n", name, file->offset);
  } else if (status != KEEL_OK) {
    return status;
  }
  uint64_t digest = 0;
  keel_flush(estimator);
  step_until_idle(&replay, estimator);
  status = keel_get_digest(estimator, &digest);
  printf("digest %016llx\nposes %llu\n", (unsigned long long)digest,
         (unsigned long long)replay.states);
  return status;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: keel_replay LOG.keel\n");
    return 2;
  }
  log_file file = {fopen(argv[1], "rb"), NULL, KEEL_LOG_MAX_HEADER_BYTES, 0};
  if (file.stream == NULL) {
    perror(argv[1]);
    return 2;
  }
  unsigned char* memory = NULL;
  file.bytes = malloc(file.capacity);
  const keel_status status =
      file.bytes == NULL ? KEEL_ERROR_BUFFER_SHORT : replay_file(argv[1], &file, &memory);
  free(memory);
  free(file.bytes);
  fclose(file.stream);
  if (status == KEEL_OK) {
    return 0;
  }
  fprintf(stderr, "%s: byte %llu: %s\n", argv[1], file.offset, keel_status_text(status));
  return status == KEEL_LOG_DIVERGED ? 1 : 2;
}
