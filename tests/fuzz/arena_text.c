#include "tests/fuzz/arena_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "proto/awaited.h"
#include "proto/constructs.h"
#include "proto/count.h"
#include "proto/sample.h"

#define PIECE_HEAD 3
#define LONGEST_SMALL 8192 /* so all that a fuzzer makes can fill a table */
#define SLOT_LOAN 6144
#define SECOND UINT64_C(1000000000)

static void append(struct arena_header *arena, enum arena_table_id id, const void *rows,
                   size_t size)
{
    struct arena_table *table = &arena->tables[id];
    size_t row_size = arena_row_sizes[id];
    size_t first = id == ARENA_SAMPLES ? 0 : table->count;
    size = MIN(size, (table->capacity - first) * row_size);
    memcpy((char *)arena + table->offset + first * row_size, rows, size);
    table->count = (uint32_t)(first + howmany(size, row_size));
}

struct piece {
    unsigned id;
    const uint8_t *rows;
    size_t size;
};

static bool next_piece(const uint8_t **at, const uint8_t *end, struct piece *piece)
{
    const uint8_t *head = *at;
    if (end - head < PIECE_HEAD)
        return false;
    *piece = (struct piece){head[0] % (ARENA_TABLES + 1), head + PIECE_HEAD,
                            (size_t)MIN(head[1] | head[2] << 8, end - head - PIECE_HEAD)};
    *at = piece->rows + piece->size;
    return true;
}

/* The size of an arena with room for all rows, and a tenth more. */
static size_t room_for(const uint8_t *at, const uint8_t *end)
{
    size_t rows[ARENA_TABLES] = {0}, room = 1;
    for (struct piece piece; next_piece(&at, end, &piece);) {
        if (piece.id < ARENA_SAMPLES) {
            rows[piece.id] += howmany(piece.size, arena_row_sizes[piece.id]);
            room = MAX(room, rows[piece.id] * ARENA_MAX_SIZE / arena_row_limit(piece.id));
        }
    }
    return MIN(roundup(room + room / 10, ARENA_MIN_SIZE), ARENA_MAX_SIZE);
}

struct arena_header *arena_from_text(const void *text, size_t text_size, size_t *size)
{
    const uint8_t *at = text, *end = at + text_size;
    *size = text_size > LONGEST_SMALL ? room_for(at, end) : ARENA_MIN_SIZE;
    struct arena_header *arena = memset(aligned_alloc(128, *size), 0, *size);
    arena_format(arena, *size, false);
    if (*size == ARENA_MIN_SIZE) {
        /* It has no slot for a sample, and gets one from the end of the text. */
        arena->tables[ARENA_SAMPLES].offset -= SLOT_LOAN;
        arena->tables[ARENA_SAMPLES].capacity += SLOT_LOAN;
    }
    struct piece header = {0};
    for (struct piece piece; next_piece(&at, end, &piece);) {
        if (piece.id < ARENA_TABLES)
            append(arena, piece.id, piece.rows, piece.size);
        else
            header = piece;
    }
    /* By exclusive or, so that zeros leave what the pieces have made. */
    for (size_t i = 0; i < MIN(header.size, sizeof *arena); i++)
        ((uint8_t *)arena)[i] ^= header.rows[i];
    return arena;
}

static void add_piece(struct bytes *text, unsigned id, const void *rows, size_t size)
{
    const uint8_t *bytes = rows;
    size_t row_size = id < ARENA_TABLES ? arena_row_sizes[id] : size;
    /* Zeros at the end of the last row need no room. */
    while (row_size > 1 && size % row_size != 1 && !bytes[size - 1])
        size--;
    bytes_add(text, (uint8_t[]){(uint8_t)id, (uint8_t)size, (uint8_t)(size >> 8)}, PIECE_HEAD);
    bytes_add(text, rows, size);
}

enum {
    APP = 1,
    RECEIVE,
    WAIT,
    POLL,
    TEAM,
    BARRIER,
    FUNCTION,
    STEP,
    FILE_NAME,
    EVENT
};

/* Returns the place of the next text. */
static uint32_t add_names(struct bytes *text)
{
    static const char *const names[][2] = {
        {"app", "program"},
        {"MPI_Allreduce", "mpi"},
        {"MPI_Waitall", "mpi"},
        {"MPI_Test", "mpi"},
        {"omp parallel: ", CONSTRUCT_GROUP},
        {CONSTRUCT_BARRIER, CONSTRUCT_GROUP},
        {"", "function"},
        {"step", "user"},
        {"/out", "sysio"},
        {"PAPI_TOT_CYC", "counter"},
    };
    uint32_t places[LENGTH(names)][2], next = 1;
    for (size_t i = 0; i < 2 * LENGTH(names); i++) {
        const char *name = names[i / 2][i % 2];
        add_piece(text, ARENA_TEXT, name, strlen(name) + 1);
        places[i / 2][i % 2] = next;
        next += (uint32_t)strlen(name) + 1;
    }
    add_piece(text, ARENA_REGIONS, places, sizeof places);
    add_piece(text, ARENA_OBJECTS, &(struct arena_object){1, 1}, sizeof(struct arena_object));
    return next;
}

#define ADD_ROW(text, id, type, ...) \
    add_piece(text, id, &(struct type){__VA_ARGS__}, sizeof(struct type))
#define SAMPLE_PATHS 10

static void add_paths(struct bytes *text)
{
    static const struct arena_path paths[SAMPLE_PATHS] = {
        {.region = APP, .opened = 1},
        {0, 1, RECEIVE, .opened = 9, 3, 900, 200, 400, 24, .sizes = 1, AIM_FIRST_COMM - 3, 7},
        {0, 1, TEAM, .calls = 1, 5000, .object = 1, .address = 0x1234},
        {0, 1, FUNCTION, .calls = 9, 90, .address = 0x41, .extras = {900, 2, 20, 1, 1, 5, 0, 0}},
        {0, 1, STEP, .calls = 1, 70, .extras = {.missing_ends = 1, .stray_ends = 2}},
        {.region = APP, .opened = 5, .thread = 1},
        {0, 6, TEAM, .calls = 1, 4000, .thread = 1},
        {0, 7, BARRIER, .calls = 1, 300, .thread = 1},
        {0, 6, WAIT, .opened = 9, .peer = AIM_LISTED, .thread = 1},
        {0, 1, POLL, .calls = 500, 900, .peer = 1},
    };
    for (size_t i = 0; i < LENGTH(paths); i++)
        add_piece(text, ARENA_PATHS, &paths[i], sizeof *paths);
}

static void add_tallies(struct bytes *text)
{
    const struct arena_tally tallies[] = {
        {0, TALLY_COMM, 0, 0, {77, 2, 3, RECEIVE << HISTORY_BITS | RECEIVE, 1}},
        {0,
         TALLY_AWAITED,
         6,
         0,
         {awaited_pack(AWAITED_RECEIVE, 1, 4), awaited_pack(AWAITED_ANY, 1, 0),
          awaited_pack(AWAITED_COLLECTIVE, 1, 3)}},
        {0, TALLY_MPI_THREADS, 0, 0, {2}},
        {0, TALLY_PROCESS_COUNT, 0, EVENT, {9000, COUNT_PARTIAL, STEP}},
        {0, TALLY_THREAD_COUNT, 1, EVENT, {9000, COUNT_SEEN}},
        {0, TALLY_PATH_COUNT, 1, EVENT, {0, 800, 0, COUNT_SEEN | COUNT_OPEN}},
        {0, TALLY_PATH_COUNT, 4, EVENT, {50, 50, 0, COUNT_SEEN}},
        {0, TALLY_HEAP, 0, 0, {100, 300}},
        {0, TALLY_HEAP_SITE, 5, 0, {3, 300, 2, 200, 300, 300}},
        {0, TALLY_FILE_MOVES, 0, FILE_NAME, {1, 10, 5, 2, 20, 5}},
        {0, TALLY_FILE_OTHERS, 0, FILE_NAME, {1, 2, 5}},
        {0, TALLY_LOCK, 8, 0, {1, 2, 30, 20}},
        {0, TALLY_TEAM, 3, 0, {0}},
        {0, TALLY_TEAM, 7, 0, {3, 1}},
    };
    for (size_t i = 0; i < LENGTH(tallies); i++)
        add_piece(text, ARENA_TALLIES, &tallies[i], sizeof *tallies);
}

static uint32_t add_sample(struct bytes *text)
{
    static const struct arena_peer peers[] = {{0, 1, 3, 24, 8, 8, PEER_SENT},
                                              {0, 1, 2, 16, 8, 8, PEER_RECEIVED}};
    static const struct arena_sizes sizes = {.messages = {[4] = 3}};
    static const struct arena_header header = {
        .end = {3 * SECOND, 3 * SECOND, 3 * SECOND}, .losses = {1}, .costs = {9000, 3000, 4000}};
    uint32_t place = add_names(text);
    add_paths(text);
    add_tallies(text);
    add_piece(text, ARENA_PEERS, peers, sizeof peers);
    add_piece(text, ARENA_SIZES, &sizes, sizeof sizes);
    add_piece(text, ARENA_SAMPLES, &(uint64_t[]){2, 'n', [33] = 2, 1, 1}, 36 * sizeof(uint64_t));
    add_piece(text, ARENA_TABLES, &header, sizeof header);
    return place;
}

void arena_text_sample(struct bytes *text)
{
    add_sample(text);
}

/* Each path has a name, a site, a peer and a count of its own. */
void arena_text_wide(struct bytes *text, unsigned paths)
{
    uint32_t place = add_sample(text);
    for (uint32_t i = 1; i <= paths; i++) {
        char name[16];
        size_t size = (size_t)sprintf(name, "r%u", i) + 1;
        add_piece(text, ARENA_TEXT, name, size);
        ADD_ROW(text, ARENA_REGIONS, arena_region, place, 1);
        place += (uint32_t)size;
        ADD_ROW(text, ARENA_PATHS, arena_path, .parent = 1, .region = EVENT + i, .calls = 1,
                .ticks = i, .object = 1, .address = i);
        ADD_ROW(text, ARENA_PEERS, arena_peer, .peer = i, .messages = 1);
        ADD_ROW(text, ARENA_TALLIES, arena_tally, 0, TALLY_PATH_COUNT, SAMPLE_PATHS + i, EVENT,
                {1, 1, 0, COUNT_SEEN});
    }
}

void arena_text_deep(struct bytes *text, unsigned depth)
{
    arena_text_sample(text);
    for (uint32_t i = 0; i < depth; i++)
        ADD_ROW(text, ARENA_PATHS, arena_path, .parent = i ? SAMPLE_PATHS + i : 1, .region = STEP,
                .opened = 9 + i);
}

/* Each thread waits for a list of requests. */
void arena_text_waiting(struct bytes *text, unsigned threads)
{
    arena_text_sample(text);
    for (uint32_t i = 0; i < threads; i++) {
        uint32_t root = SAMPLE_PATHS + 2 * i + 1;
        ADD_ROW(text, ARENA_PATHS, arena_path, .region = APP, .opened = 5, .thread = 2 + i);
        ADD_ROW(text, ARENA_PATHS, arena_path, .parent = root, .region = WAIT, .opened = 9,
                .peer = AIM_LISTED, .thread = 2 + i);
        ADD_ROW(text, ARENA_TALLIES, arena_tally, 0, TALLY_AWAITED, root, 0,
                {awaited_pack(AWAITED_RECEIVE, 1, 4)});
    }
}
