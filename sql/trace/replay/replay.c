/* Strands are merged by their aligned times. A receive whose send has not been played looks ahead
 * in the sender's strands. If the send is there, the receive waits for it, and the rest of its
 * strand is put off by as much, which keeps durations. If not, it was never recorded. */
#include "sql/trace/replay/replay.h"

#include <sys/param.h>

#include "sql/trace/replay/clocks.h"
#include "sql/trace/replay/lane.h"
#include "sql/trace/replay/lookup.h"
#include "sql/trace/replay/turns.h"

#define MOST_SENDS PENDING_MOST(19)
#define HORIZON_NS 10000000000 /* a thread that starts this much later is not looked into */

/* From this event of a strand on, its times are later by so much in all. */
struct delay {
    uint64_t event;
    int64_t total_ns;
};

struct player {
    struct lane lane;
    const struct aligned_clock *clock;
    int rank;
    int64_t delay_ns;
    uint64_t played;
    ARRAY(struct delay) delays;
    const struct player *waits_for;
};

struct send {
    uint64_t message; /* 0 while it has only been seen ahead */
    struct replay_sender sender;
};

struct replay {
    const struct trace_contents *contents;
    struct road road;
    struct aligned_clock *clocks;
    int64_t origin_ns, now_ns;
    struct player *players;
    struct turns turns;
    bool first_is_played; /* it moves on only at the next call, which keeps its counts valid */
    struct pending sends;
    struct map waiting; /* players, by the key of the send that each waits for */
    struct replay_tally tally;
};

static int64_t time_of(const struct replay *replay, const struct player *player, int64_t time_ns)
{
    return bounded_time((__int128)aligned_clock_read(player->clock, time_ns) - replay->origin_ns +
                        player->delay_ns);
}

static int64_t start_of(const struct replay *replay, size_t strand)
{
    return time_of(replay, &replay->players[strand], replay->contents->strands[strand].first_ns);
}

static void find_origin(struct replay *replay)
{
    int64_t origin = INT64_MAX, least = INT64_MAX, most = INT64_MIN;
    for (size_t i = 0; i < replay->contents->strand_count; i++) {
        const struct trace_strand *strand = &replay->contents->strands[i];
        if (!strand->events)
            continue;
        int64_t start = aligned_clock_read(&replay->clocks[strand->node], strand->first_ns);
        origin = MIN(origin, start);
        least = MIN(least, start - strand->first_ns);
        most = MAX(most, start - strand->first_ns);
    }
    replay->origin_ns = least <= most ? origin : 0;
    replay->tally.clock_spread_ns = least <= most ? most - least : 0;
}

static void stop(struct replay *replay)
{
    for (size_t i = 0; i < replay->contents->strand_count; i++) {
        struct player *player = &replay->players[i];
        lane_reset(&player->lane);
        free(player->delays.items);
        *player = (struct player){.lane = player->lane, player->clock, player->rank};
    }
    pending_clear(&replay->sends);
    map_clear(&replay->waiting);
}

void replay_rewind(struct replay *replay)
{
    stop(replay);
    replay->now_ns = 0;
    replay->turns.count = 0;
    replay->first_is_played = false;
    replay->tally = (struct replay_tally){.clock_spread_ns = replay->tally.clock_spread_ns};
    for (size_t i = 0; i < replay->contents->strand_count; i++)
        turns_add(&replay->turns, (struct turn){start_of(replay, i), i});
}

struct replay *replay_create(struct trace *trace)
{
    const struct trace_contents *contents = trace_contents(trace);
    struct replay *replay = must_calloc(1, sizeof *replay);
    *replay = (struct replay){
        .contents = contents,
        .road = {.trace = trace, .counter_count = contents->counter_count},
        .clocks = clocks_align(trace),
        .players = must_calloc(contents->strand_count, sizeof *replay->players),
        .turns.items = must_calloc(contents->strand_count, sizeof *replay->turns.items),
        .sends = {.size = sizeof(struct send), .most = MOST_SENDS},
    };
    for (size_t i = 0; i < contents->strand_count; i++) {
        replay->players[i] = (struct player){.lane = {.road = &replay->road, .strand = i},
                                             .clock = &replay->clocks[contents->strands[i].node],
                                             .rank = contents->strands[i].rank};
    }
    find_origin(replay);
    replay_rewind(replay);
    return replay;
}

void replay_destroy(struct replay *replay)
{
    if (!replay)
        return;
    stop(replay);
    free(replay->turns.items);
    free(replay->players);
    free(replay->clocks);
    free(replay);
}

int64_t replay_origin_ns(const struct replay *replay)
{
    return replay->origin_ns;
}

struct replay_tally replay_tally(const struct replay *replay)
{
    return replay->tally;
}

static bool can_match(const struct replay *replay, const struct trace_message *message)
{
    return message->ordinal && lookup_rank(replay->contents, message->peer);
}

/* Notes a send that is still to be played. True if it is the one with `wanted` as its key. */
static bool foresee(struct replay *replay, const struct player *player,
                    const struct trace_event *event, uint64_t wanted)
{
    if (event->kind != TRACE_SEND || !can_match(replay, &event->message))
        return false;
    uint64_t key = key_of_message(event, player->rank);
    struct send *send = pending_get(&replay->sends, key);
    if (!send->message)
        send->sender.strand = player->lane.strand;
    return key == wanted;
}

static bool search(struct replay *replay, struct player *player, uint64_t key)
{
    struct lane *lane = &player->lane;
    if (lane->has_head && foresee(replay, player, &lane->head, key))
        return true;
    if (!lane->has_head &&
        (lane->is_read_out || start_of(replay, lane->strand) > replay->now_ns + HORIZON_NS))
        return false;
    for (const struct trace_event *event; (event = lane_look_further(lane));) {
        if (foresee(replay, player, event, key))
            return true;
    }
    return false;
}

static struct send *find_send(struct replay *replay, int rank, uint64_t key)
{
    struct send *send = pending_find(&replay->sends, key);
    if (send)
        return send;
    const struct trace_contents *contents = replay->contents;
    for (size_t i = (size_t)(lookup_rank(contents, rank) - contents->strands);
         i < contents->strand_count && contents->strands[i].rank == rank; i++) {
        if (search(replay, &replay->players[i], key))
            return pending_find(&replay->sends, key);
    }
    return NULL;
}

/* False if the sender in turn waits for this player, which only a damaged trace can say. */
static bool start_waiting(struct replay *replay, struct player *player, const struct send *send,
                          uint64_t key)
{
    const struct player *sender = &replay->players[send->sender.strand], *last = sender;
    while (last->waits_for)
        last = last->waits_for;
    if (last == player || map_get(&replay->waiting, key))
        return false;
    player->waits_for = sender;
    must_put(&replay->waiting, key, player);
    return true;
}

/* False if the receive has to wait. */
static bool play_receive(struct replay *replay, struct player *player, struct replay_event *event)
{
    const struct trace_message *message = &event->event.message;
    uint64_t key = key_of_message(&event->event, player->rank);
    struct send *send = can_match(replay, message) ? find_send(replay, message->peer, key) : NULL;
    if (send && send->message) {
        event->message = send->message;
        event->sender = send->sender;
        pending_remove(&replay->sends, send);
    } else if (send && start_waiting(replay, player, send, key)) {
        return false;
    }
    replay->tally.receives++;
    replay->tally.unmatched += !event->message;
    return true;
}

static void play_send(struct replay *replay, const struct player *player,
                      struct replay_event *event)
{
    event->message = ++replay->tally.sends;
    if (!can_match(replay, &event->event.message))
        return;
    uint64_t key = key_of_message(&event->event, player->rank);
    *(struct send *)pending_get(&replay->sends, key) =
        (struct send){event->message, {event->strand, event->event.routine, replay->now_ns}};
    struct player *receiver = map_remove(&replay->waiting, key);
    if (receiver) {
        receiver->waits_for = NULL;
        turns_add(&replay->turns, (struct turn){replay->now_ns, receiver->lane.strand});
    }
}

/* Brings the player's head up to now, if it is earlier. */
static void keep_up(struct replay *replay, struct player *player)
{
    int64_t delay = replay->now_ns - time_of(replay, player, player->lane.head.time_ns);
    if (likely(delay <= 0))
        return;
    player->delay_ns += delay;
    *array_push(&player->delays) = (struct delay){player->played, player->delay_ns};
    replay->tally.delays++;
    replay->tally.longest_delay_ns = MAX(replay->tally.longest_delay_ns, delay);
}

static void advance_first(struct replay *replay)
{
    struct player *player = &replay->players[replay->turns.items[0].strand];
    struct lane *lane = &player->lane;
    if (lane_advance(lane))
        turns_replace_first(
            &replay->turns,
            (struct turn){time_of(replay, player, lane->head.time_ns), lane->strand});
    else
        turns_remove_first(&replay->turns);
}

bool replay_next(struct replay *replay, struct replay_event *event)
{
    if (replay->first_is_played)
        advance_first(replay);
    replay->first_is_played = false;
    while (replay->turns.count > 0) {
        struct turn turn = replay->turns.items[0];
        struct player *player = &replay->players[turn.strand];
        if (unlikely(!player->lane.has_head)) {
            advance_first(replay);
            continue;
        }
        replay->now_ns = MAX(replay->now_ns, turn.time_ns);
        *event = (struct replay_event){.strand = turn.strand, .event = player->lane.head};
        if (event->event.kind == TRACE_RECEIVE && !play_receive(replay, player, event)) {
            turns_remove_first(&replay->turns);
            continue;
        }
        /* A receiver that this wakes must not get ahead of it. */
        replay->turns.items[0].time_ns = INT64_MIN;
        if (event->event.kind == TRACE_SEND)
            play_send(replay, player, event);
        keep_up(replay, player);
        event->event.time_ns = replay->now_ns;
        player->played++;
        return replay->first_is_played = true;
    }
    return false;
}

struct replay_solo {
    const struct replay *replay;
    struct player player; /* a copy, which borrows the delays */
    struct trace_cursor *cursor;
    size_t next_delay;
};

struct replay_solo *replay_solo_open(struct replay *replay, size_t strand)
{
    for (struct replay_event event; replay_next(replay, &event);)
        continue;
    struct replay_solo solo = {replay, replay->players[strand],
                               trace_cursor_open(replay->road.trace, strand), 0};
    solo.player.played = 0;
    solo.player.delay_ns = 0;
    return must_copy(&solo, sizeof solo);
}

void replay_solo_close(struct replay_solo *solo)
{
    trace_cursor_close(solo->cursor);
    free(solo);
}

bool replay_solo_next(struct replay_solo *solo, struct trace_event *event)
{
    struct player *player = &solo->player;
    if (!trace_next(solo->cursor, event))
        return false;
    if (solo->next_delay < player->delays.count &&
        player->delays.items[solo->next_delay].event == player->played)
        player->delay_ns = player->delays.items[solo->next_delay++].total_ns;
    player->played++;
    event->time_ns = time_of(solo->replay, player, event->time_ns);
    return true;
}
