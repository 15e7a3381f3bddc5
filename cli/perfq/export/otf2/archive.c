/* Locations are written one after another, since each takes a descriptor and megabytes of buffer.
 * The library reports every failure to one callback, so its calls are not checked one by one. */
#include "cli/perfq/export/otf2/archive.h"

#include <sys/param.h>

#include "build_config.h"
#include "cli/perfq/export/otf2/events.h"
#include "cli/perfq/export/otf2/locations.h"
#include "cli/perfq/export/otf2/place.h"

#define BYTES_PER_MEMBER 10 /* of a group, which must fit in one chunk */
#define NS_PER_S 1000000000

struct archive {
    struct excerpt *excerpt;
    OTF2_Archive *handle;
    struct locations locations;
    struct glossary glossary;
    struct error failure; /* empty if there is none */
};

static OTF2_ErrorCode note_failure(void *failure, const char *file, uint64_t line,
                                   const char *function, OTF2_ErrorCode code, const char *format,
                                   va_list arguments)
{
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    struct error *first = failure;
    if (first && !*first->text && code > OTF2_SUCCESS)
        error_set(first, "%s", OTF2_Error_GetDescription(code));
    return code;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)context, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

/* Refusing a second chunk makes the library write out the first, where it would keep 128 MiB. */
static void *lend_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                        uint64_t size)
{
    (void)context, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = malloc(size));
}

static void free_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool is_final)
{
    (void)context, (void)type, (void)location, (void)is_final;
    free(TAKE(*chunk));
}

static bool is_well(struct archive *archive)
{
    return !*archive->failure.text && excerpt_check(&archive->excerpt->request->error) == 0;
}

static void open_archive(struct archive *archive, const struct place *place)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, free_chunk};
    uint64_t group = (uint64_t)archive->locations.rank_count * BYTES_PER_MEMBER;
    archive->handle = OTF2_Archive_Open(place->draft, place->parts[PART_LOCATIONS],
                                        OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                        MIN(MAX(group, OTF2_CHUNK_SIZE_MIN), OTF2_CHUNK_SIZE_MAX),
                                        OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (!archive->handle)
        return;
    OTF2_Archive_SetFlushCallbacks(archive->handle, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive->handle, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive->handle);
    OTF2_Archive_SetCreator(archive->handle, ARCHIVE_CREATOR " " PERFD_VERSION);
}

/* Readers want a file of local definitions, though all here are global. */
static void write_location(struct archive *archive, struct location *location)
{
    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(archive->handle, location->id);
    if (!events)
        return;
    if (location->is_exported)
        events_write(&archive->glossary, archive->excerpt,
                     (size_t)(location->strand - archive->excerpt->run->contents->strands), events,
                     &archive->failure);
    OTF2_EvtWriter_GetNumberOfEvents(events, &location->records);
    OTF2_Archive_CloseEvtWriter(archive->handle, events);
    OTF2_DefWriter *definitions = OTF2_Archive_GetDefWriter(archive->handle, location->id);
    if (definitions)
        OTF2_Archive_CloseDefWriter(archive->handle, definitions);
}

static void write_locations(struct archive *archive)
{
    OTF2_Archive_OpenEvtFiles(archive->handle);
    OTF2_Archive_OpenDefFiles(archive->handle);
    for (size_t i = 0; i < archive->locations.list.count && is_well(archive); i++)
        write_location(archive, &archive->locations.list.items[i]);
    OTF2_Archive_CloseDefFiles(archive->handle);
    OTF2_Archive_CloseEvtFiles(archive->handle);
}

static void write_definitions(struct archive *archive)
{
    const struct glossary *glossary = &archive->glossary;
    struct definer definer = {.writer = OTF2_Archive_GetGlobalDefWriter(archive->handle)};
    if (!definer.writer)
        return;
    int64_t first = MIN(glossary->first_ns, glossary->last_ns);
    OTF2_GlobalDefWriter_WriteClockProperties(
        definer.writer, NS_PER_S, (uint64_t)first, (uint64_t)(glossary->last_ns - first),
        (uint64_t)(replay_origin_ns(archive->excerpt->run->replay) + first));
    if (glossary->comms.list.count > 0)
        OTF2_GlobalDefWriter_WriteParadigm(definer.writer, OTF2_PARADIGM_MPI,
                                           definer_string(&definer, "MPI"),
                                           OTF2_PARADIGM_CLASS_PROCESS);
    locations_define(&archive->locations, archive->excerpt, &definer);
    regions_define(&glossary->regions, &definer);
    comms_define(&glossary->comms, &definer);
    metrics_define(&glossary->metrics, &definer);
    map_clear(&definer.strings);
}

/* Scalasca replays the messages, and would wait for ever for one that is missing. */
static bool has_all_messages(const struct archive *archive)
{
    const struct excerpt *excerpt = archive->excerpt;
    for (size_t i = 0; i < archive->locations.list.count; i++) {
        if (!archive->locations.list.items[i].is_exported)
            return false;
    }
    struct replay_tally tally = replay_tally(excerpt->run->replay);
    return excerpt->window.from_ns == 0 && excerpt->window.until_ns > archive->glossary.last_ns &&
           !archive->glossary.has_gaps && !tally.unmatched && tally.sends == tally.receives;
}

static void write_all(struct archive *archive, const struct place *place)
{
    open_archive(archive, place);
    if (is_well(archive))
        write_locations(archive);
    if (is_well(archive)) {
        write_definitions(archive);
        OTF2_Archive_SetBoolProperty(archive->handle, "OTF2::MPI_COMMUNICATION_COMPLETE",
                                     has_all_messages(archive), false);
    }
    if (archive->handle)
        OTF2_Archive_Close(archive->handle);
}

static void archive_clear(struct archive *archive)
{
    OTF2_Error_RegisterCallback(note_failure, NULL);
    regions_clear(&archive->glossary.regions);
    comms_clear(&archive->glossary.comms);
    free(archive->glossary.metrics.classes.items);
    free(archive->locations.list.items);
}

static int write_draft(struct excerpt *excerpt, const struct place *place)
{
    const struct trace_contents *contents = excerpt->run->contents;
    struct request *request = excerpt->request;
    CLEANUP(archive_clear) struct archive archive = {.excerpt = excerpt};
    struct glossary *glossary = &archive.glossary;
    locations_list(&archive.locations, excerpt);
    *glossary = (struct glossary){
        .comms = {.contents = contents, .rank_count = archive.locations.rank_count},
        .metrics.contents = contents,
        .first_ns = INT64_MAX,
    };
    regions_init(&glossary->regions, contents);
    comms_find(&glossary->comms, TRACE_WORLD);
    OTF2_Error_RegisterCallback(note_failure, &archive.failure);
    write_all(&archive, place);
    if (*archive.failure.text)
        return error_set(&request->error, "cannot write in %s: %s; nothing was exported",
                         place->directory, archive.failure.text);
    if (glossary->left_out)
        texts_add(&request->notes,
                  "%s messages are there only as calls, since their communicators are not in the "
                  "trace or reach outside the run",
                  SPELL(cell_integer((int64_t)glossary->left_out), COLUMN_COUNT));
    return excerpt_check(&request->error);
}

int archive_check_place(const char *path, struct error *error)
{
    OTF2_Error_RegisterCallback(note_failure, NULL);
    return place_choose(&(struct place){0}, path, error);
}

int archive_write(struct excerpt *excerpt, const char *path)
{
    struct error *error = &excerpt->request->error;
    /* The first strand needs the whole replay, which is best done while a signal still ends it. */
    for (struct replay_event played; replay_next(excerpt->run->replay, &played);)
        continue;
    excerpt_catch_signals();
    CLEANUP(place_close) struct place place = {0};
    if (place_choose(&place, path, error) < 0 || place_open(&place, error) < 0 ||
        write_draft(excerpt, &place) < 0)
        return -1;
    return place_commit(&place, error);
}
