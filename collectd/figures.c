#include "collectd/figures.h"

#include "client-lib/socket.h"
#include "collectd/headline.h"
#include "proto/frame.h"
#include "support/cleanup.h"

static void send_request(const char *service_socket, const Wire__ServiceRequest *request)
{
    struct ucred peer;
    uint8_t frame[FRAME_HEADER + FIGURES_LIMIT];
    AUTO_CLOSE int socket = socket_connect(service_socket);
    if (socket >= 0 && socket_peer(socket, &peer) == 0 && (peer.uid == 0 || peer.uid == geteuid()))
        frame_send(socket, frame, frame_pack(&request->base, frame, sizeof frame), NULL, 0);
}

void figures_send(const char *service_socket, struct run *const *runs, size_t count)
{
    Wire__Headline *told[FIGURES_RUNS];
    Wire__Figures figures = WIRE__FIGURES__INIT;
    figures.runs = told;
    Wire__ServiceRequest request = WIRE__SERVICE_REQUEST__INIT;
    request.protocol = PROTOCOL_VERSION;
    request.body_case = WIRE__SERVICE_REQUEST__BODY_FIGURES;
    request.figures = &figures;

    AUTO_FREE struct headline *headlines = must_calloc(FIGURES_RUNS, sizeof *headlines);
    for (size_t i = 0; i < count; i++) {
        if (!run_goes_on(runs[i]))
            continue;
        if (figures.n_runs == FIGURES_RUNS) {
            figures.left_out++;
            continue;
        }
        struct headline *headline = &headlines[figures.n_runs];
        headline_read(headline, runs[i]);
        told[figures.n_runs++] = &headline->wire;
    }
    while (wire__service_request__get_packed_size(&request) > FIGURES_LIMIT) {
        figures.n_runs--;
        figures.left_out++;
    }
    send_request(service_socket, &request);
}
