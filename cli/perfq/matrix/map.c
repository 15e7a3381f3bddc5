#include <math.h>
#include <sys/param.h>

#include "cli/perfq/matrix/matrix.h"
#include "cli/perfq/render/output.h"

#define MOST_BLOCKS 32
#define BLOCKS_PER_LABEL 4

/* Two characters are about as wide as one is high. */
static const char *const shades[] = {" ·", "░░", "▒▒", "▓▓", "██"};
#define DARKEST 4

struct shaded_map {
    int64_t ranks, ranks_per_block;
    int blocks, label_width;
    double sums[MOST_BLOCKS][MOST_BLOCKS], largest;
};

static void map_shape(struct shaded_map *map, int64_t ranks)
{
    map->ranks = MAX(ranks, 1);
    map->label_width = snprintf(NULL, 0, "%lld", (long long)map->ranks - 1);
    size_t room = (MIN(output_width(), 1000) - (size_t)map->label_width - 1) / 2;
    int64_t most = (int64_t)MAX(MIN(room, MOST_BLOCKS), 1);
    map->ranks_per_block = howmany(map->ranks, most);
    map->blocks = (int)howmany(map->ranks, map->ranks_per_block);
}

static int map_fill(struct shaded_map *map, struct request *request, const struct metric *metric)
{
    AUTO_FREE char *sql = must_format("SELECT src, dst, %s FROM peers", metric->name);
    AUTO_FREE char *node_sql = must_format("SELECT src, dst, %s FROM node_peers", metric->name);
    AUTO_WALK struct walk *walk =
        request_walk(request, (struct walk_query){sql, WALK_ANY, node_sql});
    if (!walk)
        return -1;
    for (sqlite3_stmt *pairs; (pairs = walk_next(walk));) {
        int64_t src = sqlite3_column_int64(pairs, 0), dst = sqlite3_column_int64(pairs, 1);
        if (MIN(src, dst) < 0 || MAX(src, dst) >= map->ranks)
            continue;
        double *sum = &map->sums[src / map->ranks_per_block][dst / map->ranks_per_block];
        *sum += sqlite3_column_double(pairs, 2);
        map->largest = MAX(map->largest, *sum);
    }
    return request_check_walk(request, walk);
}

static void print_receivers(const struct shaded_map *map)
{
    int spaces = map->label_width + 1;
    output_style(STYLE_BOLD);
    for (int block = 0; 2 * block + map->label_width <= 2 * map->blocks;
         block += BLOCKS_PER_LABEL) {
        printf("%*s", spaces, "");
        spaces = 2 * BLOCKS_PER_LABEL - printf("%lld", (long long)map->ranks_per_block * block);
    }
    output_style(STYLE_PLAIN);
    putchar('\n');
}

static void print_sender(const struct shaded_map *map, int row)
{
    printf("%*lld ", map->label_width, (long long)map->ranks_per_block * row);
    for (int column = 0; column < map->blocks; column++) {
        double sum = map->sums[row][column];
        fputs(shades[sum > 0 ? (int)ceil(sum / map->largest * DARKEST) : 0], stdout);
    }
    putchar('\n');
}

static void print_key(const struct shaded_map *map, const struct metric *metric)
{
    AUTO_TEXTS struct texts steps = {0};
    for (int shade = 1; shade <= DARKEST; shade++)
        texts_add(&steps, "%s %s", shades[shade],
                  SPELL(cell_wide(&(wide_int){(wide_int)round(map->largest * shade / DARKEST)}),
                        metric->type));
    AUTO_FREE char *key = texts_join(&steps, "  ", SIZE_MAX);
    output_line(STYLE_PLAIN, "Up to: %s", key);
    if (map->ranks_per_block > 1)
        output_line(STYLE_DIM, "Senders down, receivers across; a cell sums %lld × %lld ranks.",
                    (long long)map->ranks_per_block, (long long)map->ranks_per_block);
    else
        output_line(STYLE_DIM, "Senders down, receivers across.");
}

int map_print(struct request *request, const struct metric *metric)
{
    struct shaded_map map = {0};
    map_shape(&map, request->status.ranks_expected);
    if (map_fill(&map, request, metric) < 0)
        return -1;
    print_receivers(&map);
    for (int row = 0; row < map.blocks; row++)
        print_sender(&map, row);
    print_key(&map, metric);
    return 0;
}
